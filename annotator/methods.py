"""The methods that can be trained, by name. Importing this loads none of them."""

from dataclasses import dataclass

from annotator.models import Role


@dataclass(frozen=True, slots=True)
class Method:
    name: str
    role: Role
    title: str
    needs_text: bool = False  # unlabeled text, without which it is another method


METHODS = {
    method.name: method
    for method in (
        Method("default-recognizer", "recognizer", "Nomena's recognizer"),
        Method("default-normalizer", "normalizer", "Nomena's normalizer"),
        Method("mcnn", "recognizer", "MCNN"),
        Method("mcnn-star", "recognizer", "MCNN without lexicon or post-processing"),
        Method("mcnn-no-char", "recognizer", "MCNN without characters"),
        Method("mcnn-no-lexicon", "recognizer", "MCNN without lexicon"),
        Method("mcnn-no-mls", "recognizer", "MCNN without the multiple label strategy"),
        Method("mcnn-no-postprocessing", "recognizer", "MCNN without post-processing"),
        Method("sl-only-training", "normalizer", "Word2vec on the corpus alone"),
        Method("ssl-all-abstracts", "normalizer", "Word2vec with all abstracts", True),
        Method("ssl-entity-abstracts", "normalizer", "Word2vec with entity abstracts", True),
        Method("ssl-evidences", "normalizer", "Word2vec with evidences", True),
        Method("ssl-modified-evidences", "normalizer", "Word2vec with modified evidences", True),
        Method(
            "ssl-only-modified-evidences",
            "normalizer",
            "Word2vec on modified evidences alone",
            True,
        ),
        Method("glove", "normalizer", "GloVe with modified evidences", True),
        Method("dnorm", "normalizer", "DNorm"),
        Method("priority-lookup", "normalizer", "Look-up by priority"),
    )
}
