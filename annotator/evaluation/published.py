"""Published test figures. Their splits and dictionaries differ, so they are only a guide."""

PUBLISHED: dict[str, dict[str, dict[str, float]]] = {
    "NCBI Disease": {
        "BANNER": {"mention_f1": 81.8},
        "TaggerOne": {"mention_f1": 82.9, "document_f1": 80.7},
        "DNorm": {"document_f1": 78.2},
        "MCNN": {"mention_f1": 85.17},
        "BioBERT 1.1": {"mention_f1": 89.7},
        "BELHD": {"top1": 87.6},
        "BioSyn, lenient": {"top1": 91.1},
    },
    "BC5CDR": {
        "TaggerOne": {"mention_f1": 82.6},
        "DNorm": {"document_f1": 80.6},
        "Lee et al.": {"document_f1": 86.46},
        "MCNN": {"mention_f1": 87.83},
        "BioBERT 1.1": {"mention_f1": 87.2},
        "BELHD": {"top1": 89.2},
        "BioSyn, lenient": {"top1": 93.2},
    },
}
