"""What a normalizer learns of names: the corpora's own, and an encoder that joins synonyms."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import torch
from msgspec import Struct
from numpy.typing import NDArray
from torch.nn import functional

from annotator.abbreviations import ABBREVIATED_GENUS
from annotator.devices import reduced_precision
from annotator.documents import Document
from annotator.keys import name_key
from annotator.normalization.encoder import bags
from annotator.normalization.index import LearnedName
from annotator.passages import Passage
from annotator.training.materials import Materials, Point
from dictionaries.vocabulary import Vocabulary


class EncoderSettings(Struct, frozen=True):
    buckets: int
    width: int
    steps: int
    synonyms: bool  # whether synonyms resemble each other; a taxon's are unrelated words
    tuning_steps: int = 0  # with the corpora's names, after `steps` with the dictionary's alone
    piece_dropout: float = 0.15
    batch_concepts: int = 768
    temperature: float = 0.07
    learning_rate: float = 0.02
    seed: int = 1


def learn_names(documents: Iterable[Document]) -> list[LearnedName]:
    """The mentions that have one concept, with their abbreviations expanded."""
    counts: Counter[tuple[str, str]] = Counter()
    spellings: dict[str, str] = {}
    for document in documents:
        passage, pairs = Passage.of(document.text), set()
        for span in document.spans:
            name = " ".join(passage.expand(span.start, span.end).split())
            if len(span.ids) == 1 and not ABBREVIATED_GENUS.match(name):
                pairs.add((spellings.setdefault(name_key(name), name), span.ids[0]))
        counts.update(pairs)
    return [LearnedName(*pair, count) for pair, count in sorted(counts.items())]


def train_encoder(
    learned: Sequence[LearnedName],
    settings: EncoderSettings,
    materials: Materials,
    start: NDArray[np.float32] | None = None,
) -> NDArray[np.float32]:
    """Learn the table of pieces: two names of a concept must pick each other out of a batch."""
    rng = np.random.default_rng(settings.seed)
    torch.manual_seed(settings.seed)
    device = materials.device
    groups, popularity = _name_groups(materials.vocabularies, learned, settings.synonyms)
    sizes = np.array([len(group) for group in groups])
    firsts = sizes.cumsum() - sizes
    _, words, pieces = bags([key for group in groups for key in group], settings.buckets)
    names = (words @ pieces).tocsr()
    chances = np.sqrt(sizes) * (1 + np.log1p(popularity))

    table = torch.randn(settings.buckets, settings.width) * 0.3
    table = (table if start is None else torch.tensor(start)).to(device).requires_grad_()
    optimizer = torch.optim.Adam([table], settings.learning_rate, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.02, settings.steps)

    def encode(rows: NDArray[np.int64]) -> torch.Tensor:
        bag = names[rows]
        kept = bag.data * (rng.random(bag.nnz) > settings.piece_dropout)
        indices, starts, weights = (
            torch.from_numpy(array).to(device) for array in (bag.indices, bag.indptr[:-1], kept)
        )
        sums = functional.embedding_bag(
            indices, table, starts, mode="sum", per_sample_weights=weights
        )
        return functional.normalize(sums)

    for step in range(1, settings.steps + 1):
        batch = np.unique(
            rng.choice(len(groups), settings.batch_concepts, p=chances / chances.sum())
        )
        left, right = encode(
            (firsts[batch] + rng.integers(sizes[batch], size=(2, len(batch)))).ravel()
        ).chunk(2)
        with reduced_precision(device):
            scores = (left @ right.T).float() / settings.temperature
        own = torch.arange(len(batch), device=device)
        loss = functional.cross_entropy(scores, own) + functional.cross_entropy(scores.T, own)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        if step % 100 == 0 and start is None:
            materials.report(Point("Name encoder", step // 100, loss.item()))
    return table.detach().cpu().numpy()


def _name_groups(
    vocabularies: Sequence[Vocabulary], learned: Sequence[LearnedName], synonyms: bool
) -> tuple[list[list[str]], list[int]]:
    """The keys that should lie together, and how many corpus documents mention each group."""
    named = [(name, c.id, 0) for v in vocabularies for c in v.concepts for name in c.names]
    groups: dict[str, dict[str, None]] = defaultdict(dict)
    popularity: Counter[str] = Counter()
    for name, concept_id, documents in (*named, *learned):
        if key := " ".join(sorted(name_key(name).split())):
            concept = vocabularies[-1].get(concept_id)
            group = (concept.id if concept else concept_id) if synonyms else key
            groups[group][key] = None
            popularity[group] += documents
    return [list(keys) for keys in groups.values()], [popularity[group] for group in groups]
