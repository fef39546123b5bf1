"""The plainer names that a plant's mention may stand for."""

import re
from collections.abc import Iterator
from itertools import product

from annotator.abbreviations import BINOMIAL

_HYBRID = re.compile(r"(?<=[a-z]) ?\u00d7 ?")
_VAGUE = re.compile(r"(?:genus )?([A-Z][a-z]+)(?: (?:spp?|species|genus|L|Linn)\b\.?)?")
_INFRASPECIFIC = re.compile(r"\b(?:var|subsp|ssp|f)\.? ([a-z]{3,})")
_DRUG_PART = re.compile(
    r"\b(?:bulbus|caulis|cortex|flos|folium|fructus|herba|pericarpium|radix|ramulus|rhizoma|semen"
    r"|et)\b",
    re.IGNORECASE,
)
_PREPARATION = re.compile(
    r"\b(?:(?:m?eth|but)anol(?:ic)?|(?:hydro-?)?alcoholic|aqueous|water|hexane|ethyl acetate|hot"
    r"|crude|dried|dry|fresh|raw|total|standardi[sz]ed|essential|of|from|the|genus|species"
    r"|(?:extract|fraction|decoction|powder|juice|oil|seed|root|rhizome|fruit|peel|bark|stem|flower"
    r"|kernel|tuber|bulb|polysaccharide|polyphenol|saponin|plant|tree)s?|leaf|leaves)\b",
    re.IGNORECASE,
)
# Pharmacopoeias put a plant's name in the genitive: "Radix Astragali" is the root of Astragalus.
_NOMINATIVES = {
    "ae": ("a", "e"),
    "i": ("us", "um", "on"),
    "ii": ("ium", "ius"),
    "is": ("", "e"),
    "idis": ("is",),
    "inis": ("o",),
    "cis": ("x",),
}
_LONGEST = 200


def taxon_readings(name: str) -> Iterator[str]:
    """The closest first. An unknown species is never read as its genus."""
    yield name
    if len(name) > _LONGEST or "virus" in name:
        return
    name = " ".join(_HYBRID.sub(" x ", name).split())
    core = " ".join(_PREPARATION.sub(" ", name).split())
    if vague := _VAGUE.fullmatch(core):
        yield vague[1]
    yield from (name, core, core.replace(" x ", " "))
    if _DRUG_PART.search(core):
        yield from map(" ".join, product(*map(_nominatives, _DRUG_PART.sub("", core).split()[:2])))
    for genus, epithet in BINOMIAL.findall(core):
        for lower in _INFRASPECIFIC.findall(core):
            yield from (f"{genus} {epithet} {rank} {lower}" for rank in ("subsp.", "var."))
        if " x " not in core:  # a cross is neither of its parents
            yield from (f"{genus} {epithet}", f"{genus} x {epithet.removeprefix('x')}")


def _nominatives(word: str) -> list[str]:
    endings = ((old, new) for old, own in _NOMINATIVES.items() for new in own)
    return [word, *(word.removesuffix(old) + new for old, new in endings if word.endswith(old))]
