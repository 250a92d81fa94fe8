"""The step that chooses, from the general text, the settings that were left open."""

from typing import Any

from flows.run import Run, log
from pocketmt.config.defaults import choose_defaults, estimate_minutes, open_settings, with_values
from pocketmt.config.settings import Settings
from pocketmt.quality.results import ValidationResult
from pocketmt.release.record import Release
from pocketmt.release.warm_start import inherited_settings
from pocketmt.system.redaction import redact


def general_characters(quality: ValidationResult) -> int:
    """The size of the general training rows. The domain's must not change the general model."""
    general = (each for each in quality["corpora"].values() if each["role"] == "corpus")
    return sum(each["source_characters"] + each["target_characters"] for each in general)


def fill_in_defaults(settings: Settings, characters: int, start: Release | None = None) -> Settings:
    """Set what is open but for the length, from the corpus's size or a warm start's release."""
    chosen = choose_defaults(settings, characters)
    reason = f"Chosen for {characters:,} characters of general text"
    if start:
        chosen = inherited_settings(start, list(chosen))
        reason = f"Taken from release {start.version}"
    if chosen:
        log.info("%s: %s.", reason, ", ".join(f"{name}={value}" for name, value in chosen.items()))
    settings = with_values(settings, chosen)
    if minutes := estimate_minutes(settings, characters):
        log.info("Training takes roughly %s min on two cores.", f"{max(1, minutes):,.0f}")
    return settings


def adopt_settings(run: Run, settings: Settings) -> None:
    """Go on with the filled-in `settings`, and put them in the run's record and so its lineage."""
    values: dict[str, Any] = settings.model_dump(mode="json")
    names = (name.split(".") for name in open_settings(run.settings))
    chosen = {f"{section}.{key}": values[section][key] for section, key in names}
    run.settings = settings
    run.note(settings=redact(values), chosen=chosen)
