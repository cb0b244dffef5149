"""Colours for categories, shared by the page and its charts."""

import colorsys

NO_VALUE = "#b4bac4"

_FIRST = [
    *("#2f6fdb", "#ee8a1d", "#1fa187", "#d6453d", "#8c5fd3", "#d9b310"),
    *("#e377b6", "#56b9e6", "#8a5a3c", "#7ab441", "#233f7a", "#a3235f"),
]


def colour(number: int) -> str:
    """Past the chosen ones, steps of the golden angle keep successive hues apart."""
    if number < len(_FIRST):
        return _FIRST[number]
    channels = colorsys.hls_to_rgb(number * 0.381966 % 1, (0.42, 0.66, 0.54)[number % 3], 0.6)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()
