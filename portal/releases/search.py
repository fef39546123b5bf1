"""Finding a release's concepts by name or id."""

import re
from collections.abc import Collection, Iterable

from django.db.models import Case, Q, QuerySet, When
from django.db.models.functions import Length
from django.http import Http404

from dictionaries.folding import fold
from portal.releases.models import Concept, Release

_PREFIXES = ("MESH", "OMIM", "NCBITaxon", "DO:DOID")
_ID = re.compile(r"(?:(?:mesh|omim|ncbitaxon|(?:do:)?doid|txid|taxon)\W*)?([a-z]?\d*)")
_MOST_WORDS = 10


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", fold(text).replace("'s", "")))


def searchable(names: Iterable[str]) -> str:
    """Names as "| one | another name |", in which a substring can mean a whole name or a word."""
    return f"| {' | '.join(dict.fromkeys(map(_words, names)))} |"


def resolve(releases: QuerySet[Release], ids: Collection[str]) -> dict[str, Concept]:
    """The concept of each id that the releases know, following alternative and merged ones."""
    concepts = Concept.objects.filter(release__in=list(releases))
    found = {concept.identifier: concept for concept in concepts.filter(identifier__in=ids)}
    if others := [id_ for id_ in ids if id_ not in found]:
        # Given many ids Postgres scans the table, and leaving out the empty rows makes that quick.
        merged = concepts.exclude(alternative_ids=[]).filter(alternative_ids__overlap=others)
        found = {old: concept for concept in merged for old in concept.alternative_ids} | found
    return {id_: found[id_] for id_ in ids if id_ in found}


def concept_or_404(release_id: int, concept_id: str) -> Concept:
    releases = Release.objects.filter(pk=release_id)
    if concept_id.isprintable() and (found := resolve(releases, [concept_id])):
        return found[concept_id]
    raise Http404("The release has no such concept.")


def spellings_of_id(typed: str) -> list[str]:
    """The ids that "d006073", "txid4682" and the like may mean."""
    folded = fold(typed).strip().removesuffix(".0")
    if not (found := _ID.fullmatch(folded)) or not found[1]:
        return [typed]
    named = [prefix for prefix in _PREFIXES if prefix.lower().rpartition(":")[2] in folded]
    return [typed, *(f"{prefix}:{found[1].upper()}" for prefix in named or _PREFIXES)]


def search(release: Release, query: str, limit: int = 50) -> list[Concept]:
    """An id's concept, then whole names, then names that start so, then any with all the words."""
    by_id = resolve(Release.objects.filter(pk=release.pk), spellings_of_id(query)).values()
    by_name: list[Concept] = []
    if words := _words(query):
        fit = Case(
            When(search__startswith=f"| {words} |", then=0),
            When(search__contains=f"| {words} |", then=1),
            When(search__startswith=f"| {words}", then=2),
            When(search__contains=f"| {words}", then=3),
            When(search__contains=f" {words}", then=4),
            default=5,
        )
        every_word = (Q(search__contains=f" {word}") for word in words.split()[:_MOST_WORDS])
        by_name += release.concepts.filter(*every_word).order_by(fit, Length("name"), "pk")[:limit]
    return list(dict.fromkeys([*by_id, *by_name]))[:limit]


def search_all(releases: Iterable[Release], query: str, each: int) -> list[Concept]:
    """Whole names first, and then each release's best in turn."""
    ranked = [found for own in releases for found in enumerate(search(own, query, each))]
    whole = searchable([query])
    ranked.sort(key=lambda found: (whole not in found[1].search, found[0]))
    return [concept for _, concept in ranked]


def matched_synonym(concept: Concept, query: str) -> str:
    """The synonym or old id that a search found the concept by, if its own name does not say."""
    wanted = [f" {word}" for word in _words(query).split()]
    fitting = [
        n for n in (concept.name, *concept.synonyms) if all(w in f" {_words(n)}" for w in wanted)
    ]
    old_ids = [id_ for id_ in spellings_of_id(query) if id_ in concept.alternative_ids]
    return "" if concept.name in fitting else min(old_ids or fitting, key=len, default="")


def parents(concept: Concept) -> QuerySet[Concept]:
    return concept.release.concepts.filter(identifier__in=concept.parents).order_by("name")


def children(concept: Concept) -> QuerySet[Concept]:
    return concept.release.concepts.filter(parents__contains=[concept.identifier]).order_by("name")


def top_level(release: Release) -> list[Concept]:
    """Where browsing starts: the root and its children."""
    roots = list(release.concepts.filter(parents=[]).order_by("name")[:50])
    return [*roots, *children(roots[0])[:50]] if len(roots) == 1 else roots
