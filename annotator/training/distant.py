"""Training documents that rules label.

A gold corpus shows only its own field. These documents show a tagger what else looks like its
names: other Latin and other abbreviations for plants, and the troubles of plants for diseases.
"""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice

import numpy as np

from annotator.abbreviations import BINOMIAL
from annotator.documents import Document, Span
from annotator.passages import Passage
from annotator.recognition.labels import UNSURE
from annotator.recognition.lexicon import ONE_WORD, Lexicon, word_hash
from dictionaries.vocabulary import Vocabulary

_COUNTED = 30_000  # texts of each field from which word frequencies are taken
_GENUS_ALONE = re.compile(
    r"\b[A-Z][a-z]+(?=[,.)]| (?:and|are|has|in|is|or|plants|species|spp|was|were|with)\b)"
)
_VIRUS = re.compile(  # a host's name is part of "Tomato yellow leaf curl virus"
    r"\b(?:(?!(?:and|against|by|from|in|of|the|to|with)\b)[A-Za-z]++ ){1,4}[a-z]*vir(?:us|oid)"
)
_HEALTH = re.compile(
    r"patient|human|\bmice|mouse|\brats?\b|clinic|cancer|therap|medic|health|pharma|drug|mammal"
    r"|\banti-?[a-z]{5}|allerg|children|women|syndrome|itis\b|diabet",
    re.IGNORECASE,
)


def pure_botany(botany: Sequence[str], count: int) -> list[Document]:
    """Texts that never speak of health, as having no diseases: "dehydration" there is a leaf's."""
    texts = [text for text in botany if not _HEALTH.search(text)]
    return [Document("", text) for text in random.Random(1).sample(texts, min(count, len(texts)))]


def label_plants(
    medicine: Sequence[str],
    botany: Sequence[str],
    vocabulary: Vocabulary,
    common: Sequence[str],
    gold: Sequence[Document],
    count: int,
) -> list[Document]:
    """Label `count` texts, half of them botany. `common` has names that the taxonomy lacks."""
    rng = random.Random(1)
    samples = [rng.sample(texts, min(_COUNTED, len(texts))) for texts in (medicine, botany)]
    medical, botanical = (
        Counter(word for text in texts for word in set(re.findall(r"[a-z]+", text.lower())))
        for texts in samples
    )
    # "Lens", "marrow" and "iris" name plants, but doctors use them far more than botanists do.
    ordinary = {word for word, n in medical.items() if n > 2 * botanical[word] + 2}
    latin = {
        n for concept in vocabulary.concepts if concept.rank == "species" for n in concept.names
    }
    marked = Counter(
        name for d in gold for name in {d.text[s.start : s.end].lower() for s in d.spans}
    )
    in_gold = {name for name, documents in marked.items() if documents > 1}
    # "Rose" and "orange" may be plants in botany, and in medicine hardly ever are.
    doubtful = {name for name in common if 3 * medical[name] > botanical[name] + 9} - in_gold
    familiar = {*common, *in_gold} - ordinary - doubtful
    # A genus is sure if nobody writes it in lower case, as they do "codon".
    lower = Counter(word for text in chain(*samples) for word in set(re.findall(r"\b[a-z]+", text)))
    genera = {c.name for c in vocabulary.concepts if c.rank == "genus" and len(c.name) > 4}
    latin |= {name for name in genera if lower[name.lower()] < 2 and name.lower() not in ordinary}
    lexicon = Lexicon.of(vocabulary, common)
    tricky = re.compile(rf"\b(?:{'|'.join(sorted(doubtful))})\b" if doubtful else "$^")
    texts = [
        *((t, ordinary | doubtful) for t in _with_many(tricky, samples[0], count - count // 2)),
        *((t, ordinary) for t in _with_many(_VIRUS, samples[1], count // 2)),
    ]
    return [
        Document("", text, spans=(*_spans(Passage.of(text), latin, familiar, words, lexicon),))
        for text, words in texts
    ]


def _with_many(pattern: re.Pattern[str], texts: Sequence[str], count: int) -> list[str]:
    """`count` of the texts, of which a tenth at least have the pattern, if so many do."""
    matching = islice(filter(pattern.search, texts), count // 10)
    return list(dict.fromkeys(chain(matching, texts)))[:count]


def _spans(
    passage: Passage, latin: set[str], familiar: set[str], ordinary: set[str], lexicon: Lexicon
) -> Iterator[Span]:
    """Latin and familiar names are plants. Other matches and their short forms carry no loss."""
    tokens, words = passage.tokens, passage.tokens.words
    matches = lexicon.features(np.array(list(map(word_hash, words)), np.uint64))
    unsure, in_longer_name = np.asarray(matches.any(1)), matches[:, :ONE_WORD].any(1)
    unsure &= [word.lower() not in ordinary for word in words]
    unsure[1:] |= unsure[:-1] & [word.istitle() for word in words[:-1]]  # a new species' epithet
    sure = [found.span() for found in BINOMIAL.finditer(passage.text) if found[0] in latin]
    sure += [found.span() for found in _GENUS_ALONE.finditer(passage.text) if found[0] in latin]
    for token in np.flatnonzero(unsure & ~in_longer_name):
        if words[token].lower() in familiar:
            sure.append((int(tokens.starts[token]), int(tokens.ends[token])))
    for virus in _VIRUS.finditer(passage.text):
        unsure[slice(*tokens.starts.searchsorted(virus.span()))] = False
        sure = [span for span in sure if not virus.start() <= span[0] < virus.end()]
    for use in passage.uses:
        long = use.definition
        first, stop, long_first, long_stop = tokens.starts.searchsorted([*use[:2], *long[2:]])
        if long.long in latin:
            sure.append((use.start, use.end))
        unsure[first:stop] |= unsure[long_first:long_stop].any()
    for start, end in sure:
        if not passage.text.startswith((" var", " subsp", " ssp", "-"), end):
            unsure[slice(*tokens.starts.searchsorted([start, end]))] = False
            yield Span(start, end, "plant")
    for token in np.flatnonzero(unsure):
        yield Span(int(tokens.starts[token]), int(tokens.ends[token]), UNSURE)
