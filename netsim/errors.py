"""The two errors that users cause: bad input, and an actor that breaks the model's rules."""

from os import PathLike


class InputError(ValueError):
    """A file, setting or argument that can't be used, with where it is and how to mend it."""

    def __init__(
        self,
        problem: str,
        *,
        path: str | PathLike[str] | None = None,
        line: int | None = None,
        remedy: str | None = None,
    ) -> None:
        super().__init__(problem)
        self.problem = problem
        self.path = path
        self.line = line
        self.remedy = remedy

    def __str__(self) -> str:
        place = [str(self.path)] if self.path is not None else []
        if self.line is not None:
            place.append(f"line {self.line}")
        text = f"{', '.join(place)}: {self.problem}" if place else self.problem
        return f"{text}\n  {self.remedy}" if self.remedy else text


class RuleError(Exception):
    """Raised at the line of an actor or world that does what the model forbids."""
