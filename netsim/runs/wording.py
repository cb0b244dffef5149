"""A summary in words, for the terminal and the report alike."""

from collections.abc import Mapping
from typing import Any

_ITEMS_SHOWN = 10


def verdict(summary: Mapping[str, Any]) -> str:
    if summary["status"] != "ok":
        return f"failed: {summary['status']}"
    checks = summary["checks"]
    failed = sum(not check["holds"] for check in checks)
    if failed:
        return f"finished, but {counted(failed, 'check')} did not hold"
    if not checks:
        return "finished, with no check"
    return "finished, and its " + ("checks hold" if len(checks) > 1 else "check holds")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def size(count: float) -> str:
    if count < 1000:
        return counted(int(count), "byte")
    units = ["kB", "MB", "GB", "TB"]
    while (count := count / 1000) >= 999.5 and len(units) > 1:
        del units[0]
    return f"{count:.3g} {units[0]}"


def facts(values: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Labels and texts. Nested values are left to summary.json, and empty ones are skipped."""
    rows = []
    for key, value in values.items():
        items = list(value.values()) if isinstance(value, dict) else value
        is_flat = not isinstance(items, list) or (
            items and not any(isinstance(item, dict | list) for item in items)
        )
        if is_flat and text_of(value):
            rows.append((key.replace("_", " "), text_of(value)))
    return rows


def text_of(value: object) -> str:
    if isinstance(value, dict):
        value = [f"{key}: {text_of(item)}" for key, item in value.items()]
    if isinstance(value, list):
        rest = len(value) - _ITEMS_SHOWN
        return ", ".join(map(text_of, value[:_ITEMS_SHOWN])) + f" and {rest:,} more" * (rest > 0)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:,.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:.4g}"
    if isinstance(value, int):
        return f"{value:,}"
    return "" if value is None else str(value)


def gaps(summary: Mapping[str, Any]) -> list[str]:
    """What the run's logs leave out."""
    notes = [(summary.get("log") or {}).get("note")]
    if (events := summary.get("events")) and events["dropped"]:
        first, last = events["missing_rounds"]
        notes.append(
            f"events.jsonl reached its size limit, and lacks {counted(events['dropped'], 'event')} "
            f"of rounds {first:,} to {last:,}."
        )
    return [note for note in notes if note]
