"""Cho et al.'s training text: evidence sentences, and modified copies of them, as a stream."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from enum import Flag, auto
from itertools import islice

import msgspec
from msgspec.structs import replace

from annotator.arrays import draft_of
from annotator.documents import Document, Span
from annotator.models import Model
from annotator.papers.normalizers import joined
from annotator.papers.ranking import dictionary_names, plain
from annotator.papers.text import ExactMatcher, name_words, paper_tokens, stems
from annotator.passages import Passage
from annotator.recognition.convolutional import ConvolutionalRecognizer
from annotator.sentences import sentence_spans
from annotator.training.materials import Materials, Point

ABSTRACTS = 10_000  # of the unlabeled text, evenly spread
# The most replacements for one mention, each written as words and as one token.
CAP_IN_CORPUS, CAP_IN_EVIDENCE = 15, 2
_CONTEXT = 8  # words kept on each side in a copy; no window in the search is wider


class Text(Flag):
    """The parts that a regime trains on."""

    CORPUS = auto()
    ALL_ABSTRACTS = auto()
    ENTITY_ABSTRACTS = auto()
    EVIDENCES = auto()
    MODIFIED_EVIDENCES = auto()
    DICTIONARY = auto()


def marked_abstracts(materials: Materials) -> list[Document]:
    """Unlabeled abstracts with their mentions: the default recognizer's, or exact plant names."""
    path = materials.work / f"{materials.type.name}-evidences.json"
    if not path.exists():
        step = max(1, sum(1 for _ in materials.texts()) // ABSTRACTS)
        texts = list(islice(materials.texts(), 0, step * ABSTRACTS, step))
        find = _exact_mentions if materials.type.name == "plant" else _recognized_mentions
        found = zip(texts, find(texts, materials), strict=True)
        marked = [Document("", text, spans=tuple(Span(*s, "") for s in own)) for text, own in found]
        with draft_of(path) as draft:
            draft.write_bytes(msgspec.json.encode(marked))
    return msgspec.json.decode(path.read_bytes(), type=list[Document])


def _recognized_mentions(texts: list[str], materials: Materials) -> Iterator[list[tuple[int, int]]]:
    model = Model.shipped(materials.type.name, "recognizer")
    recognizer = ConvolutionalRecognizer.load(model, materials.vocabulary, materials.device, None)
    for at in range(0, len(texts), 25):
        if at % 2000 == 0:
            materials.report(Point("Finding evidence sentences"))
        yield from recognizer.recognize(list(map(Passage.of, texts[at : at + 25])))


def _exact_mentions(texts: list[str], materials: Materials) -> Iterator[list[tuple[int, int]]]:
    matcher = ExactMatcher(name.text for name in dictionary_names(materials.vocabulary))
    for tokens in map(paper_tokens, texts):
        matches = matcher.matches(tokens.words)
        yield [(int(tokens.starts[first]), int(tokens.ends[stop - 1])) for first, stop in matches]


def _sentences(document: Document) -> Iterator[Document]:
    for start, end in sentence_spans(document.text):
        inside = (s for s in document.spans if start <= s.start and s.end <= end)
        spans = tuple(replace(s, start=s.start - start, end=s.end - start) for s in inside)
        yield Document("", document.text[start:end], spans=spans)


class TrainingText:
    def __init__(self, parts: Text, materials: Materials) -> None:
        self._parts, self._materials, self._rng = parts, materials, random.Random(1)
        self._names: dict[str, dict[str, None]] = defaultdict(dict)  # by concept
        self._concepts: dict[str, str] = {}  # by name
        vocabulary = materials.vocabulary
        named = [
            (text, id_) for text, id_ in dictionary_names(vocabulary) if Text.DICTIONARY in parts
        ]
        for document in materials.train if Text.CORPUS in parts else ():
            for span in document.spans:
                if len(span.ids) == 1 and (concept := vocabulary.get(span.ids[0])):
                    named.append((document.text[span.start : span.end], concept.id))
        for text, concept_id in named:
            if name := plain(text):
                self._names[concept_id][name] = None
                self._concepts.setdefault(name, concept_id)
        self._variants: dict[str, list[str]] = defaultdict(list)  # by stem
        for word in Counter(word for name in self._concepts for word in name.split()):
            self._variants["".join(stems(word))].append(word)

    def __iter__(self) -> Iterator[list[str]]:
        seen: set[str] = set()
        for sentence in self._running_text():
            seen.update(sentence)
            yield sentence
        # Each name that the text lacks stands beside its own words and its concept's first name.
        for names in self._names.values():
            for name in names:
                if joined(name) not in seen:
                    yield [*name.split(), joined(name), joined(next(iter(names)))]

    def _running_text(self) -> Iterator[list[str]]:
        parts = self._parts
        unlabeled = parts & ~(Text.CORPUS | Text.DICTIONARY)
        for abstract in marked_abstracts(self._materials) if unlabeled else ():
            whole = Text.ALL_ABSTRACTS in parts or (
                Text.ENTITY_ABSTRACTS in parts and abstract.spans
            )
            for sentence in _sentences(abstract):
                if whole or (sentence.spans and Text.EVIDENCES in parts):
                    yield name_words(sentence.text)
                if Text.MODIFIED_EVIDENCES in parts:
                    yield from self._modified(sentence, CAP_IN_EVIDENCE)
        for document in self._materials.train if Text.CORPUS in parts else ():
            for sentence in _sentences(document):
                yield name_words(sentence.text)
                yield from self._modified(sentence, CAP_IN_CORPUS)

    def _modified(self, sentence: Document, cap: int) -> Iterator[list[str]]:
        for span in sentence.spans:
            before = name_words(sentence.text[: span.start])[-_CONTEXT:]
            after = name_words(sentence.text[span.end :])[:_CONTEXT]
            mention = plain(sentence.text[span.start : span.end])
            others = list(dict.fromkeys(self._replacements(mention, span.ids)))
            if " " in mention:
                yield [*before, joined(mention), *after]
            for name in self._rng.sample(others, min(cap, len(others))):
                yield [*before, *name.split(), *after]
                if " " in name:
                    yield [*before, joined(name), *after]

    def _replacements(self, mention: str, ids: Iterable[str]) -> Iterator[str]:
        """Its concept's other names, and itself with a word changed for one of the same stem."""
        concepts = filter(None, map(self._materials.vocabulary.get, ids))
        for concept_id in [c.id for c in concepts] or [self._concepts.get(mention, "")]:
            yield from (name for name in self._names.get(concept_id, ()) if name != mention)
        words = mention.split()
        for at, (word, stem) in enumerate(zip(words, stems(mention), strict=False)):
            for variant in self._variants.get(stem, ()):
                if variant != word:
                    yield " ".join([*words[:at], variant, *words[at + 1 :]])
