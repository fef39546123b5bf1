"""What an export says about how its results were made."""

from collections.abc import Mapping

# Such as {"disease_release": "MEDIC (2026-04-30), sha256 5d41402abc4b"}, in the order to show.
Provenance = Mapping[str, str]


def identified(name: object, checksum: str) -> str:
    """A release or a model, as a value of a provenance."""
    return f"{name}, sha256 {checksum[:12]}"


def in_one_line(provenance: Provenance) -> str:
    return " ".join("; ".join(f"{key}={value}" for key, value in provenance.items()).split())
