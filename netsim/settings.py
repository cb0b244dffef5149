"""The base of every model of scenario keys."""

import os
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, ValidationInfo

from netsim.errors import InputError
from netsim.paths import typed_path


class Settings(BaseModel):
    """Refuses unknown keys, and is frozen because every actor shares one instance."""

    # Building validators on first use keeps unused models out of the start-up time.
    model_config = ConfigDict(
        extra="forbid", frozen=True, defer_build=True, use_attribute_docstrings=True
    )


def _locate(path: Path, info: ValidationInfo) -> Path:
    context = info.context or {}
    path = Path(context.get("folder", ""), typed_path(path)).resolve()
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on an overlong name.)
        raise ValueError(f"there is no file {path}; paths are relative to the scenario file")
    context.get("inputs", []).append(path)
    return path


InputPath = Annotated[Path, AfterValidator(_locate)]
"""An existing file. Validation resolves it in `context["folder"]` and lists it in `"inputs"`."""


def validated(model: type[Settings], given: Any, name: str) -> Any:
    """Settings that were passed from Python as the argument `name`."""
    try:
        return model.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, (name, *first["loc"])))
        problem = first["msg"].removeprefix("Value error, ")
        keys = ", ".join(model.model_fields) or "none"
        remedy = f"The keys of {name} are: {keys}." if first["type"] == "extra_forbidden" else None
        raise InputError(f"{key} = {first['input']!r}: {problem}", remedy=remedy) from None
