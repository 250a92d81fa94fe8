from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """A group of settings. Each field's docstring is its help text in `pocketmt init`."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )
