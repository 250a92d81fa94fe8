"""The retrain flow: from a corpus to a judged release."""

from pathlib import Path

from flows import parameters
from flows.run import Run, recorded_run
from flows.settings import given
from flows.steps.ablation import ablate
from flows.steps.candidate import Built, candidate_of, check_releasable, must_keep_of
from flows.steps.scoring import NamedSet, named_sets_of, score
from flows.steps.training import plan_of, train_model, training_inputs
from flows.steps.validation import Validated, validate
from pocketmt.config.release import DecodingSettings
from pocketmt.errors import Rejected
from pocketmt.evaluation.score import ATTENTION_FILE
from pocketmt.project.alerts import send_alert
from pocketmt.release.gate import Candidate, MustKeep
from pocketmt.release.history import history
from pocketmt.release.publishing import check_destinations, take_over_destinations
from pocketmt.release.registry import Registry
from pocketmt.reports.run import figures, wording
from pocketmt.reports.run import report as reports
from pocketmt.reports.tables import markdown_table
from pocketmt.storage.files import Summary, read_json
from pocketmt.system.resources import SWIFT_PACKAGE, resource
from pocketmt.training.handover import require_same_settings, trained_folder
from tasks import model
from tasks.caching import Input, Result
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
) -> Summary:
    """Train, export and score a translator, and promote it if it passes the release gate."""
    overrides = (settings or {}) | given(corpus__paths=corpus, preset=preset, project=project)
    with recorded_run("retrain", workspace, config, overrides) as run, run.project.running():
        registry = Registry(run.project)
        check_releasable(run, registry)
        if continue_published:
            take_over_destinations(registry, run.settings.release)
        check_destinations(registry, run.settings.release)
        must_keep, named = must_keep_of(run), named_sets_of(run)
        elsewhere = trained_folder(run.workspace.root / weights) if weights else None
        if elsewhere:
            require_same_settings(elsewhere, plan_of(run.settings, files={}))
        data = validate(run, accept=new_subject, remember=True, for_training=True)
        built = _build(run, registry, data, ablate(run, data.result), named, elsewhere)
        curve = figures.training_curve(built.trained.summary)
        _show_results(run, built, curve)
        candidate = candidate_of(run, data, built, new_subject)
        _release(run, registry, candidate, must_keep, built.scored, curve)
    return run.record


def _build(
    run: Run,
    registry: Registry,
    data: Validated,
    cleaning: Result | None,
    named: list[NamedSet],
    weights: Path | None,
) -> Built:
    settings, corpus, splits = run.settings, run.settings.corpus, data.result
    languages, dev = (corpus.source, corpus.target), splits["dev.parquet"]
    inputs = training_inputs(run, registry, splits, cleaning)
    train, ready, start = inputs.train, inputs.ready, inputs.warm_start
    network, tokens = train_model(run, inputs, weights), ready.tokens
    decoder = {"model": network["model"], "text": tokens["text.json"], "dev": dev}
    evaluated = run.stage(
        model.evaluate,
        **decoder,
        test=splits["test.parquet"],
        language=corpus.target,
        settings=settings.decoding,
        rows=settings.export.rows,
    )
    exported = run.stage(
        model.export,
        **decoder,
        train=train,
        swift=[Input.of(resource("ios") / name) for name in SWIFT_PACKAGE],
        languages=languages,
        decoding=DecodingSettings(**evaluated.summary["decoding"]),
        settings=settings.export,
    )
    scores = score(run, exported["bundle"], data, named, train, start)
    run.note(
        vocabulary=tokens.summary, embeddings=ready.matrix.summary, evaluation=evaluated.summary
    )
    return Built(
        train, ready.files, cleaning, tokens, network, exported, scores, inputs.recipe, start
    )


def _show_results(run: Run, built: Built, curve: str) -> None:
    run.note(training=built.trained.summary, export=built.exported.summary)
    run.show("training curve", reports.training_markdown(built.trained.summary, curve))
    run.show("scores", reports.scores_markdown(run.record))
    samples = wording.samples_table(run.record["samples"])
    run.show("sample translations", markdown_table(samples))


def _release(
    run: Run,
    registry: Registry,
    candidate: Candidate,
    must_keep: MustKeep,
    scores: Result,
    curve: str,
) -> None:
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
    earlier = current.record if current and current.version != outcome["version"] else None
    attention = read_json(scores[ATTENTION_FILE].path)
    past = history(registry)
    statuses = {each.version: registry.status(each) for each in registry.releases()}
    chart = figures.history_chart(past, statuses) if past and len(past.chrf) > 1 else None
    plots = {"training": curve, "history": chart}
    lineage = candidate.facts.lineage
    reports.write_run_report(run.record, lineage, earlier, past, attention, plots, report)
    run.show("release verdict", reports.verdict_markdown(outcome))

    verdict = wording.verdict_sentence(outcome)
    if outcome["changed"]:
        send_alert("promoted", run.project.name, verdict)
    elif outcome["status"] == "held" and outcome["new"]:
        send_alert("held", run.project.name, verdict)
    if outcome["reasons"] and outcome["status"] in ("rejected", "superseded"):
        raise Rejected(f"{verdict} See {report}")
    if run.settings.release.publish or run.settings.release.git:
        run.note(published=publish(registry, run.settings.release, wait_for=[state]))
