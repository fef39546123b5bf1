"""PubMed as the portal calls it, under one rate limit for all its processes."""

import time

from django.conf import settings

from annotator import eutils
from portal.queue import redis


def pubmed(patience: float = eutils.PATIENCE) -> eutils.PubMed:
    return eutils.PubMed(
        settings.EUTILS_URL, settings.NCBI_API_KEY, settings.NCBI_EMAIL, _wait_for_turn, patience
    )


def _wait_for_turn(seconds_apart: float) -> None:
    while not redis().set("nomena:eutils-turn", 1, nx=True, px=round(1000 * seconds_apart)):
        time.sleep(0.02)
