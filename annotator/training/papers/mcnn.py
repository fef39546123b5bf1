"""Training MCNN."""

import hashlib
import random
from collections.abc import Iterator
from itertools import chain

import msgspec
import numpy as np
import torch
from msgspec.structs import replace
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from annotator.documents import Document
from annotator.papers import mcnn
from annotator.papers.mcnn import Inputs, Mcnn, McnnRecognizer, McnnSettings, Prepared
from annotator.papers.text import folded, paper_tokens
from annotator.recognition.labels import IGNORED
from annotator.training.loops import Checkpoint, Dropout, mention_f1
from annotator.training.materials import Materials, Point, Trained
from annotator.training.vectors import VectorSettings, kept_vectors

VECTORS = VectorSettings(width=200, window=5, skip_gram=True, epochs=4)
NEIGHBOUR_WEIGHTS = (0.5, 1.0)
_EPOCHS, _BATCH_DOCUMENTS, _DROPOUT = 20, 4, 0.5
_RATE, _TUNED_WORDS_RATE = 2e-3, 1e-5  # for Adam, chosen on the NCBI dev split


def train_mcnn(materials: Materials, **changes: bool | float) -> Trained:
    """The paper's layers for the corpus, and the neighbours' weight that is best on its dev."""
    layers = 4 if any("cdr" in corpus.name.lower() for corpus in materials.corpora) else 3
    published = McnnSettings(layers)
    words, table = _word_table(materials)
    inputs = Inputs(words, materials.vocabulary)

    def trained(settings: McnnSettings) -> _Best:
        return _train(settings, torch.from_numpy(table), inputs, materials)

    if "neighbour_weight" not in changes:
        whole = (replace(published, neighbour_weight=weight) for weight in NEIGHBOUR_WEIGHTS)
        published = max(whole, key=lambda settings: float(trained(settings).score))
    settings = replace(published, **changes)
    # Post-processing does not touch the weights, so its ablation shares the whole model's.
    network = trained(replace(settings, postprocessing=True)).network
    weights = {name: values.cpu().numpy() for name, values in network.state_dict().items()}
    return Trained("mcnn", {"network": settings, "vectors": VECTORS}, weights, words)


def _word_table(materials: Materials) -> tuple[list[str], NDArray[np.float32]]:
    def sentences() -> Iterator[Iterator[str]]:
        texts = chain(materials.texts(), (document.text for document in materials.train))
        return (map(folded, paper_tokens(text).words) for text in texts)

    vectors = kept_vectors(materials.work / "mcnn-vectors.bin", sentences, VECTORS, materials)
    table = vectors.get_normed_vectors()
    table -= table.mean(0)
    table *= 0.4 / (table.std() + 1e-9)
    return [mcnn.PADDING, mcnn.UNKNOWN, *vectors.index_to_key], np.pad(table, ((2, 0), (0, 0)))


class _Best(nn.Module):
    """The network as it was after its best epoch."""

    def __init__(self, network: Mcnn) -> None:
        super().__init__()
        self.network, self.score = network, nn.Buffer(torch.tensor(-1.0))


def _train(settings: McnnSettings, table: Tensor, inputs: Inputs, materials: Materials) -> _Best:
    torch.manual_seed(1)
    device = materials.device
    network = Mcnn(settings, len(table), Dropout(_DROPOUT)).to(device)
    network.words.weight.data.copy_(table)
    best = _Best(Mcnn(settings, len(table))).to(device)
    dense = [p for p in network.parameters() if p is not network.words.weight]
    optimizers = (
        torch.optim.Adam(dense),
        torch.optim.SparseAdam([network.words.weight], _TUNED_WORDS_RATE),
    )

    names = [corpus.name for corpus in materials.corpora]
    digest = hashlib.sha256(msgspec.json.encode([settings, names])).hexdigest()[:12]
    finished = Checkpoint(materials.work / f"mcnn-{digest}.best", [best], device)
    if finished.done:
        return best
    running = materials.work / f"mcnn-{digest}.checkpoint"
    checkpoint = Checkpoint(running, [network, best, *optimizers], device)
    examples = [_example(document, inputs) for document in materials.train]
    # A quick run has so few documents that it needs a step for each, to learn anything.
    epochs, size = (_EPOCHS // 2, 1) if materials.quick else (_EPOCHS, _BATCH_DOCUMENTS)
    for epoch in checkpoint.remaining(epochs):
        for optimizer, rate in zip(optimizers, (_RATE, _TUNED_WORDS_RATE), strict=True):
            optimizer.param_groups[0]["lr"] = rate * (1 - epoch / epochs)
        shuffled, losses = random.Random(epoch).sample(examples, len(examples)), []
        for at in range(0, len(shuffled), size):
            documents, labels = zip(*shuffled[at : at + size], strict=True)
            gold = torch.from_numpy(np.concatenate(labels)).to(device)
            scores = network.train()(inputs.pack(documents).to(device))[: len(gold)]
            this, last, following = (
                functional.cross_entropy(scores[:, i], gold[:, i]) for i in range(3)
            )
            network.zero_grad()
            (this + settings.neighbour_weight * (last + following)).backward()
            for optimizer in optimizers:
                optimizer.step()
            losses.append(this.item())
        score = mention_f1(McnnRecognizer(network.eval(), inputs, device), materials.dev)
        if (score or 0) >= best.score:
            best.score.fill_(score or 0)
            best.network.load_state_dict(network.state_dict())
        if epoch % 5 == 4 or epoch == epochs - 1:  # the word table makes a checkpoint slow to write
            checkpoint.save(epoch)
        step = f"MCNN, neighbours' weight {settings.neighbour_weight:g}"
        materials.report(Point(step, epoch + 1, float(np.mean(losses)), score))
    finished.save(0)
    running.unlink()
    return best


def _example(document: Document, inputs: Inputs) -> tuple[Prepared, NDArray[np.int64]]:
    """For each place, its own label, the last word's and the next word's."""
    prepared = inputs.prepare(document.text)
    labels = np.full(len(prepared.words), mcnn.OUTSIDE)
    for span in document.spans:
        first = prepared.tokens.ends.searchsorted(span.start, "right")
        own = prepared.places[first : prepared.tokens.starts.searchsorted(span.end)]
        labels[own], labels[own[:1]] = mcnn.INSIDE, mcnn.BEGINS
    gold = np.full((len(labels), 3), IGNORED)
    gold[prepared.places] = np.stack([np.roll(labels, s) for s in (0, 1, -1)], 1)[prepared.places]
    return prepared, gold
