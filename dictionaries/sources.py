"""Where vocabularies come from: each source's reader, credit and addresses."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from dictionaries.files import checksum
from dictionaries.medic import read_medic
from dictionaries.starters import read_starter
from dictionaries.taxdump import read_taxdump, taxdump_checksum
from dictionaries.vocabulary import Vocabulary


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    type: str
    title: str
    terms: str
    read: Callable[[Path], Vocabulary]
    checksum: Callable[[Path], str] = checksum
    download_url: str = ""  # the current official release; a starter has none
    files: str = ""  # which of its files can be imported
    concept_url: str = ""  # the source's own page for a concept, where its terms ask for a link

    @property
    def is_starter(self) -> bool:
        return not self.download_url

    @property
    def needs_consent(self) -> bool:
        return bool(self.concept_url)


SOURCES = {
    source.name: source
    for source in (
        Source(
            "medic",
            "disease",
            "MEDIC",
            "MEDIC is from the Comparative Toxicogenomics Database (CTD; Davis et al. 2012), "
            "copyright MDI Biological Laboratory and NC State University, all rights reserved. "
            "Publications that rely on it must cite CTD, applications must link to CTD's pages, "
            "and users must notify CTD and give it periodic access to what they publish of its "
            "data. The full terms are at https://ctdbase.org/about/legal.jsp",
            read_medic,
            download_url="https://ctdbase.org/reports/CTD_diseases.tsv.gz",
            files="CTD_diseases as TSV or CSV, gzipped or not.",
            concept_url="https://ctdbase.org/detail.go?type=disease&acc={id}",
        ),
        Source(
            "taxdump",
            "plant",
            "NCBI Taxonomy",
            "NCBI Taxonomy is public data, courtesy of the US National Library of Medicine.",
            read_taxdump,
            taxdump_checksum,
            download_url="https://ftp.ncbi.nlm.nih.gov/pub/taxonomy/taxdump.tar.gz",
            files="taxdump or new_taxdump as .tar.gz or .zip, the dated archives too.",
        ),
        Source(
            "disease-starter",
            "disease",
            "Disease starter",
            "Made from MeSH, courtesy of the US National Library of Medicine, and from the Mondo "
            "Disease Ontology (CC BY 4.0). It may not reflect their current data.",
            read_starter,
        ),
        Source(
            "plant-starter",
            "plant",
            "Plant starter",
            "The green plants of NCBI Taxonomy, courtesy of the US National Library of Medicine. "
            "It does not reflect NCBI's current data.",
            read_starter,
        ),
    )
}
IMPORTABLE = {name: source for name, source in SOURCES.items() if not source.is_starter}

_HOMES = {
    "MESH": ("MeSH", "https://meshb.nlm.nih.gov/record/ui?ui={}"),
    "OMIM": ("OMIM", "https://omim.org/entry/{}"),
    "NCBITaxon": ("NCBI", "https://www.ncbi.nlm.nih.gov/Taxonomy/Browser/wwwtax.cgi?id={}"),
}


def concept_links(concept_id: str, source: Source) -> dict[str, str]:
    """Outside pages about a concept, by the name of their site."""
    prefix, _, local = concept_id.partition(":")
    if prefix not in _HOMES:
        return {}
    site, url = _HOMES[prefix]
    links = {site: url.format(local)}
    if source.concept_url:
        links["CTD"] = source.concept_url.format(id=concept_id)
    return links
