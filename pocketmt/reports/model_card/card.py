"""The model card in each bundle. It must contain no corpus text and no local path."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from pocketmt.release.record import Lineage, Release
from pocketmt.reports.run.scoreboard import scoreboard_markdown
from pocketmt.reports.run.wording import CHECKS, comparison_sentences, reliable_sentence
from pocketmt.reports.tables import markdown_text
from pocketmt.runtime.bundle import read_manifest
from pocketmt.runtime.manifest import MODEL_FOLDER, Manifest

_TEMPLATE = Path(__file__).with_name("card.md")
_MODEL_SECTIONS = ("text", "augmentation", "model", "training", "adaptation", "decoding", "export")


def model_card(release: Release, previous: Release | None) -> str:
    """Render a release's card as Markdown, with what changed since `previous`."""
    manifest = _manifest(release)
    environment = Environment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(text=markdown_text, count="{:,}".format)
    return environment.from_string(_TEMPLATE.read_text("utf-8")).render(
        record=release.record,
        manifest=manifest,
        checks=CHECKS,
        reliable_sentence=reliable_sentence,
        scoreboard_markdown=scoreboard_markdown,
        comparisons=comparison_sentences(release.record.verdict.result()),
        previous=previous and previous.record,
        interface=list(interface_changes(_manifest(previous), manifest)) if previous else [],
        settings=list(_setting_changes(previous, release)) if previous else [],
    )


def interface_changes(old: Manifest, new: Manifest) -> Iterator[str]:
    """Describe each Core ML input or output that was added, removed or changed."""
    before, after = _tensors(old), _tensors(new)
    for name in sorted(before | after):
        if name not in before:
            yield f"The {name} is new: {after[name]}."
        elif name not in after:
            yield f"The {name} is gone."
        elif before[name] != after[name]:
            yield f"The {name} was {before[name]} and is {after[name]}."


def _tensors(manifest: Manifest) -> dict[str, str]:
    return {
        f"{package} {side} `{tensor.name}`": f"{tensor.type} {'×'.join(map(str, tensor.shape))}"
        for package, spec in (("encoder", manifest.encoder), ("decoder", manifest.decoder))
        for side, tensors in (("input", spec.inputs), ("output", spec.outputs))
        for tensor in tensors
    }


def _setting_changes(previous: Release, release: Release) -> Iterator[tuple[str, Any, Any]]:
    old, new = previous.record.lineage, release.record.lineage
    for section in _MODEL_SECTIONS:
        for name in new.settings[section]:
            was, now = (_setting_value(each, section, name) for each in (old, new))
            if was != now:
                yield f"{section}.{name}", was, now


def _setting_value(lineage: Lineage, section: str, name: str) -> Any:
    """A setting's value for display. A path is replaced by its file's digest."""
    value = lineage.settings.get(section, {}).get(name)
    if isinstance(value, list):
        return ", ".join(str(_without_path(each, lineage)) for each in value)
    return _without_path(value, lineage)


def _without_path(value: Any, lineage: Lineage) -> Any:
    if not isinstance(value, str) or value.isidentifier():
        return value
    digest = lineage.data.get(value)
    return f"a file (SHA-256 {digest[:8]})" if digest else "a file"


def _manifest(release: Release) -> Manifest:
    return read_manifest(release.bundle / MODEL_FOLDER)
