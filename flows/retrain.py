"""The retrain flow: from a corpus to a release."""

from pathlib import Path

from flows import parameters
from flows.run import Run, recorded_run
from flows.settings import given
from flows.steps.ablation import ablate
from flows.steps.adaptation import adapt_model
from flows.steps.base import find_base
from flows.steps.candidate import Build, check_releasable, describe_general, make_candidate
from flows.steps.export import export_model
from flows.steps.extra_files import (
    NamedSet,
    read_must_keep,
    read_named_sets,
    read_other_systems,
    read_run_glossary,
)
from flows.steps.named_models import NamedModel
from flows.steps.scoring import score
from flows.steps.training import check_mix, make_plan, train_model, training_inputs
from flows.steps.validation import Validated, validate
from pocketmt.config.defaults import open_settings
from pocketmt.config.fine_tuning import with_size_budget
from pocketmt.errors import PocketMTError, Rejected
from pocketmt.evaluation.attention import AttentionMap
from pocketmt.evaluation.results import ScoreResult
from pocketmt.evaluation.score import ATTENTION_FILE
from pocketmt.project.alerts import send_alert
from pocketmt.release.gate import Candidate, MustKeep
from pocketmt.release.history import history
from pocketmt.release.publishing import check_destinations, take_over_destinations
from pocketmt.release.record import Release
from pocketmt.release.registry import Registry
from pocketmt.reports.run import figures, wording
from pocketmt.reports.run import report as reports
from pocketmt.reports.run.record import RunRecord
from pocketmt.reports.tables import markdown_table
from pocketmt.storage.files import read_json
from pocketmt.system.redaction import redact
from pocketmt.training.handover import require_same_settings, trained_folder
from tasks.caching import Result
from tasks.release import publish, release


@parameters.pipeline
def retrain(
    workspace: parameters.WorkspaceParameter = None,
    config: parameters.ConfigParameter = None,
    corpus: parameters.CorpusParameter = None,
    preset: parameters.PresetParameter = None,
    project: parameters.ProjectParameter = None,
    settings: parameters.SettingsParameter = None,
    weights: parameters.WeightsParameter = None,
    new_subject: parameters.NewSubjectParameter = False,
    continue_published: parameters.ContinuePublishedParameter = False,
    domain: parameters.DomainParameter = None,
    glossary: parameters.GlossaryParameter = None,
    base: parameters.BaseParameter = None,
    monolingual: parameters.MonolingualParameter = None,
    teacher: parameters.TeacherParameter = None,
) -> RunRecord:
    """Train, export and score a translator, and promote it if it passes the release gate."""
    overrides = (settings or {}) | given(
        corpus__paths=corpus,
        corpus__domain=domain,
        corpus__monolingual=monolingual,
        corpus__teachers=teacher,
        base__model=base,
        export__glossary=glossary,
        preset=preset,
        project=project,
    )
    with recorded_run("retrain", workspace, config, overrides) as run, run.project.running():
        registry = Registry(run.project)
        check_releasable(run, registry)
        if continue_published:
            take_over_destinations(registry, run.settings.release)
        check_destinations(registry, run.settings.release)
        base_model = find_base(run)
        must_keep, named = read_must_keep(run), read_named_sets(run)
        weights_folder = trained_folder(run.workspace.root / weights) if weights else None
        if weights_folder:
            plan = make_plan(run, files={})
            require_same_settings(weights_folder, plan, ignoring=open_settings(run.settings))
        data = validate(run, accept=new_subject, remember=True, for_training=True)
        with run.training_turn():
            build = _build(run, registry, data, named, base_model, weights_folder)
        curve = figures.training_curve(run.record["training"])
        _show_results(run, curve)
        candidate = make_candidate(run, data, build, new_subject)
        _release(run, registry, candidate, must_keep, build.scored.result, curve)
    return run.record


def _build(
    run: Run,
    registry: Registry,
    data: Validated,
    named: list[NamedSet],
    base: NamedModel | None,
    weights: Path | None,
) -> Build:
    """Train a model, adapt it if there is a domain, and export and score it."""
    check_mix(run)
    systems, glossary = read_other_systems(run, data, named), read_run_glossary(run)
    cleaning = ablate(run, data.result)
    inputs = training_inputs(run, registry, data, cleaning, base)
    tokenized = inputs.tokenized
    trained = train_model(run, inputs, weights)
    if base:
        run.settings = with_size_budget(run.settings, trained.summary["parameters"])
        run.note(settings=redact(run.settings.model_dump(mode="json")))
    run.note(
        vocabulary=tokenized.tokens.summary,
        embeddings=tokenized.matrix.summary,
        training=trained.summary,
    )
    candidate, general = export_model(run, data, inputs, trained, glossary), None
    if adapted := adapt_model(run, data, inputs, cleaning, trained):
        general, candidate = (
            candidate,
            export_model(run, data, inputs, adapted, glossary, candidate),
        )
        bundle = str(general.bundle.path)
        run.note(
            adaptation=adapted.trained.summary,
            general_model={**describe_general(general), "path": bundle},
        )
    run.note(evaluation=candidate.evaluated.summary, export=candidate.result.summary)
    scored = score(run, registry, data, candidate, general, named, systems)
    return Build(
        inputs.train,
        tokenized.files,
        cleaning,
        tokenized.tokens,
        inputs.recipe,
        inputs.start.base if inputs.start else None,
        general,
        candidate,
        scored,
    )


def _show_results(run: Run, curve: str) -> None:
    run.show("training curve", reports.training_markdown(run.record["training"], curve))
    run.show("scores", reports.scores_markdown(run.record))
    samples = wording.samples_table(run.record["samples"])
    run.show("sample translations", markdown_table(samples))


def _release(
    run: Run,
    registry: Registry,
    candidate: Candidate,
    must_keep: MustKeep,
    scores: Result[ScoreResult],
    curve: str,
) -> None:
    """Put the candidate through the gate, write the report, and publish if it passed."""
    current = registry.current()
    with run.timed("release"):
        state = release(
            registry,
            candidate,
            run.settings.release,
            must_keep,
            wait_for=[scores.state],
            return_state=True,
        )
        outcome = state.result()
    run.workspace.note_last_project(run.project)
    report = run.folder / "report.html"
    run.note(release=outcome, credit=candidate.facts.credit, report=str(report))

    verdict = wording.verdict_sentence(outcome)
    if outcome["changed"]:
        send_alert("promoted", run.project.name, verdict)
    elif outcome["status"] == "held" and outcome["new"]:
        send_alert("held", run.project.name, verdict)
    try:
        if outcome["reasons"] and outcome["status"] in ("rejected", "superseded"):
            raise Rejected(f"{verdict} See {report}")
        if run.settings.release.publish or run.settings.release.git:
            run.note(published=publish(registry, run.settings.release, wait_for=[state]))
    except PocketMTError:
        _write_report(run, registry, candidate, current, scores, curve)
        raise
    # After publishing, since scoring the earlier releases for the history can take minutes.
    _write_report(run, registry, candidate, current, scores, curve)


def _write_report(
    run: Run,
    registry: Registry,
    candidate: Candidate,
    previous: Release | None,
    scores: Result[ScoreResult],
    curve: str,
) -> None:
    """`previous` is the release that was current when the candidate reached the gate."""
    outcome, report = run.record["release"], Path(run.record["report"])
    earlier = previous.record if previous and previous.version != outcome["version"] else None
    attention = [AttentionMap(**each) for each in read_json(scores[ATTENTION_FILE].path)]
    past = history(registry)
    statuses = {each.version: registry.status(each) for each in registry.releases()}
    chart = figures.history_chart(past, statuses) if past and len(past.chrf) > 1 else None
    adapting = figures.training_curve(run.record["adaptation"]) if candidate.adaptation else None
    plots = {"training": curve, "adaptation": adapting, "history": chart}
    lineage = candidate.facts.lineage
    reports.write_run_report(run.record, lineage, earlier, past, attention, plots, report)
    run.show("release verdict", reports.verdict_markdown(outcome))
