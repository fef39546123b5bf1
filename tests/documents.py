"""One invented article in each of the formats that documents are read from."""

import io
import json

from annotator.formats.readers import read_records
from tests.samples import article_set, article_xml

TITLE, ABSTRACT = "Sjögren and gout.", "Garlic eased gout."
_FIELDS = {"pmid": 7, "title": TITLE, "abstract": ABSTRACT, "year": 1999}
_PUBTATOR = f"7|t|{TITLE}\n7|a|{ABSTRACT}\n"
_PASSAGES = [
    {"offset": 0, "text": TITLE, "infons": {"type": "title", "year": "1999"}},
    {"offset": 18, "text": ABSTRACT},
]
FILES = {
    "jsonl": json.dumps(_FIELDS, ensure_ascii=False) + "\n",
    "data frame": json.dumps(_FIELDS | {"pmid": 7.0, "year": 1999.0}) + "\n",
    "json": json.dumps(_FIELDS, indent=2),
    "json list": json.dumps([_FIELDS]),
    "pubtator": _PUBTATOR,
    "titled pubtator": "My abstracts\n\n" + _PUBTATOR,
    "pubtator from excel": f'"7|t|{TITLE}"\t\t\n7|a|{ABSTRACT}\t\t\n\t\t\n',
    "pubmed": article_set(article_xml(7, TITLE, ABSTRACT, year=1999)),
    "bioc xml": '<?xml version="1.0"?><collection><document><id>7</id>'
    '<infon key="year">1999</infon><passage><infon key="type">title</infon><offset>0</offset>'
    f"<text>{TITLE}</text></passage><passage><offset>18</offset><text>{ABSTRACT}</text></passage>"
    "</document></collection>",
    "bioc json": json.dumps({"PubTator3": [{"id": "7", "passages": _PASSAGES}]}),
    "pubannotation": json.dumps(
        {"sourceid": "7", "text": f"{TITLE} {ABSTRACT}", "title": TITLE, "year": 1999}
    ),
    "medline": f"\nPMID- 7\nDP  - 1999 Feb\nTI  - {TITLE}\nAB  - Garlic eased \n      gout.\n",
    "ris": f"TY  - JOUR\nTI  - {TITLE}\nAB  - Garlic eased\ngout.\n"
    "PY  - 1999///\nPM  - 7\nER  - \n",
    "abstract text": f"\n1. J Herb. 1999 Feb;3(2):1-9. doi:\n10.1000/x.\n\n{TITLE}\n\n"
    "[Article in Welsh]\n\nRoe J(1).\n\nAuthor information:\n(1)Gout Clinic.\n\n"
    "Comment in\n    J Herb. 2000;4:1.\n\nGarlic eased \ngout.\n\n© 1999 Nobody.\n\n"
    "DOI: 10.1000/x\nPMID: 7 [Indexed for MEDLINE]\n\nConflict of interest statement: None.\n",
    "csv": f'PMID,Title,Authors,Abstract,Publication Year\n7,{TITLE},"Roe, J",{ABSTRACT},1999\n',
    "titled csv": "sep=;\nMy papers, all of them\n\nDate;ID;TITLE;Text\n;;;\n"
    f"3.2.1999;7;{TITLE};{ABSTRACT}\n",
    "tsv": f"pmid\ttitle\tabstract\tyear\n7.0\t{TITLE}\t{ABSTRACT}\t1999\n",
}


def read(content, name="upload", **options):
    content = content if isinstance(content, bytes) else content.encode()
    return list(read_records(io.BytesIO(content), name, **options))
