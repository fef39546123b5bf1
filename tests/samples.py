"""Small dictionaries and articles in the real formats, written for these tests."""

import io
import tarfile
import zipfile
from xml.sax.saxutils import escape

import xlsxwriter

MEDIC_COLUMNS = [
    *("DiseaseName", "DiseaseID", "AltDiseaseIDs", "Definition", "ParentIDs"),
    *("TreeNumbers", "ParentTreeNumbers", "Synonyms", "SlimMappings"),
]
# name, id, alternative ids, parents, synonyms
DISEASES = [
    ("Diseases", "MESH:C", "", "", ""),
    ("Gout", "MESH:D006073", "DO:DOID:13189", "MESH:C", "Podagra|Gouts"),
    ("Asthma", "MESH:D001249", "OMIM:600807", "MESH:C", "Asthma, Bronchial"),
    ("Malaria", "MESH:D008288", "", "MESH:C", "Marsh Fever"),
    ("Neoplasms", "MESH:D009369", "", "MESH:C", "Cancer|Tumor"),
    ("Lung Neoplasms", "MESH:D008175", "", "MESH:D009369", "Lung Cancer"),
    ("Ovarian Neoplasms", "MESH:D010051", "", "MESH:D009369", "Ovarian Cancer"),
    ("Stomach Neoplasms", "MESH:D013274", "", "MESH:D009369", "Gastric Cancer"),
    ("Gaucher Disease", "MESH:D005776", "", "MESH:C", "GC"),
    ("Sjogren's Syndrome", "MESH:D012859", "", "MESH:C", "Sicca Syndrome"),
    ("alpha-Thalassemia", "MESH:D017085", "", "MESH:C", ""),
    ("beta-Thalassemia", "MESH:D017086", "", "MESH:C", ""),
]
# id, parent, rank, scientific name, other names by class
TAXA = [
    (1, 1, "no rank", "root", {}),
    (33090, 1, "kingdom", "Viridiplantae", {"common name": "green plants"}),
    (4678, 33090, "genus", "Allium", {}),
    (4682, 4678, "species", "Allium sativum", {"common name": "garlic", "authority": "A. L."}),
    (4679, 4678, "species", "Allium cepa", {"common name": "onion", "includes": "Allium sp. 7"}),
    (4231, 33090, "genus", "Helianthus", {}),
    (4234, 4231, "species", "Helianthus petiolaris", {}),
    (23110, 33090, "species", "Hydrangea petiolaris", {}),
    (4751, 1, "kingdom", "Fungi", {}),
    (5341, 4751, "species", "Agaricus bisporus", {"common name": "button mushroom"}),
]
MERGED = [(999001, 4682), (999002, 5341)]


def medic_rows(diseases=DISEASES):
    return [
        [name, id_, alternatives, f"What {name} is.", parents, "", "", synonyms, ""]
        for name, id_, alternatives, parents, synonyms in diseases
    ]


def medic_tsv(diseases=DISEASES, created="Tue Mar 03 10:00:00 EST 2020"):
    header = f"# Report created: {created}\n#\n# Fields:\n# " + "\t".join(MEDIC_COLUMNS) + "\n#\n"
    return header + "".join("\t".join(row) + "\n" for row in medic_rows(diseases))


def taxdump_tables(taxa=TAXA, merged=MERGED, extra_columns=10):
    def table(rows):
        return "".join("\t|\t".join(map(str, row)) + "\t|\n" for row in rows)

    names = [
        (id_, text, "", kind)
        for id_, _, _, name, others in taxa
        for kind, text in {**others, "scientific name": name}.items()
    ]
    return {
        "names.dmp": table(names),
        "nodes.dmp": table((*taxon[:3], *[""] * extra_columns) for taxon in taxa),
        "merged.dmp": table(merged),
    }


def tar_gz(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mtime = len(text.encode()), 1_600_000_000
            archive.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


def article_xml(pmid, title, abstract="", version=1, year=None):
    date = f"<Journal><JournalIssue><PubDate><Year>{year}</Year></PubDate></JournalIssue></Journal>"
    body = abstract and f"<Abstract><AbstractText>{escape(abstract)}</AbstractText></Abstract>"
    return (
        f'<PubmedArticle><MedlineCitation><PMID Version="{version}">{pmid}</PMID><Article>'
        f"{date if year else ''}"
        f"<ArticleTitle>{escape(title)}</ArticleTitle>{body}</Article></MedlineCitation>"
        "</PubmedArticle>"
    )


def article_set(*articles):
    return f'<?xml version="1.0" ?>\n<PubmedArticleSet>{"".join(articles)}</PubmedArticleSet>'


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name, (2020, 9, 13, 0, 0, 0)), content)
    return packed.getvalue()


def workbook(rows, first_row=0):
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed, {"strings_to_formulas": False}) as book:
        book.add_worksheet("Empty")
        sheet = book.add_worksheet()
        for number, row in enumerate(rows, first_row):
            sheet.write_row(number, 0, row)
    return packed.getvalue()


def pubtator(id_, text, *marks):
    """Each mark is the words, their label and their ids."""
    places = ((text.index(words), words, label, ids) for words, label, ids in marks)
    lines = (f"{id_}\t{at}\t{at + len(w)}\t{w}\t{label}\t{ids}\n" for at, w, label, ids in places)
    return f"{id_}|t|{text}\n{''.join(lines)}\n"


def toy_corpus(ids):
    """Each document is one sentence with one disease."""
    names = [("gout", "D006073"), ("asthma", "D001249"), ("lung cancer", "D008175")]
    starts = ["We treated", "Most of them had"]
    return "".join(
        pubtator(
            id_, f"{starts[id_ % 2]} {name} last year, in ward {id_}.", (name, "Disease", concept)
        )
        for id_ in ids
        for name, concept in [names[id_ % 3]]
    )
