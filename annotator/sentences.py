"""Where a text's sentences start and end."""

import re

# A stop ends no sentence after an initial or a common abbreviation: "C.A. Mey.", "Rosa spp. L."
_SHORTENED = "al ca cf cv Dr e.g Fig i.e No sp spp ssp St subsp var viz vs".split()
_NOT_SHORTENED = "".join(rf"(?<!\b{re.escape(word)}\.)" for word in _SHORTENED)
_BREAK = re.compile(
    rf"""[.?!](?<!\b[A-Z]\.){_NOT_SHORTENED}["'\u201d\u2019)\]]?(\s++)(?![a-z]++\b(?!-)|[(,;])"""
    r"|(\r?\n[ \t\r]*+\n\s*+)"
)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Each sentence's start and end, in order. Only white space lies between two."""
    gaps = (at for gap in _BREAK.finditer(text) for at in gap.span(gap.lastindex or 0))
    bounds = [0, *gaps, len(text)]
    return [span for span in zip(bounds[::2], bounds[1::2], strict=True) if span[0] < span[1]]
