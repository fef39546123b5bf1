"""A convolutional tagger of the MCNN family (Zhao et al. 2017).

As in the paper, a word is its word2vec vector, a convolution over its characters and its dictionary
matches, and the convolutions over words do no pooling. Here they are residual and dilated and run
over a whole document, and before the last one each token hears from the rest of the document.

Fields draw a name's boundaries differently: geneticists mark "sporadic tumours" where clinicians
mark "tumours". There is an output for each convention, and the document's content weighs them.
"""

import torch
from msgspec import Struct
from torch import Tensor, nn
from torch.nn import functional

from annotator.recognition.labels import LABELS
from annotator.recognition.packing import ROUND, WIDTH, Batch, padding
from annotator.recognition.words import CHARACTERS


class Shape(Struct, frozen=True):
    vector_width: int
    channels: int
    dilations: tuple[int, ...] = (1, 2, 4, 1)
    character_width: int = 24
    character_channels: int = 64
    conventions: int = 1
    sieve: float = -2.0  # the log odds of ending a name from which a token's sentence is read
    recurrent: bool = False  # for teachers only: it lets a batch's documents affect each other


def _convolve(rows: Tensor, weight: Tensor, bias: Tensor | None, dilation: int) -> Tensor:
    """The rows are passed as a channels-last image, for which CPUs have the fastest kernels."""
    image = rows[None, None].permute(0, 3, 1, 2)
    padding = 0, weight.shape[3] // 2 * dilation
    result = functional.conv2d(image, weight, bias, 1, padding, (1, dilation))
    return result.permute(0, 2, 3, 1).flatten(0, 2)


class Window(nn.Conv2d):
    """A convolution of width three down the rows of a matrix."""

    def __init__(self, inputs: int, outputs: int, dilation: int = 1) -> None:
        super().__init__(inputs, outputs, (1, 3), dilation=(1, dilation))

    def forward(self, input: Tensor) -> Tensor:
        return _convolve(input, self.weight, self.bias, self.dilation[1])


class Dense(nn.Linear):
    """A linear layer that runs as a convolution. Only a dilated one gets the fast kernels."""

    def forward(self, input: Tensor) -> Tensor:
        return _convolve(input, self.weight[..., None, None], self.bias, 2)


class Convolution(nn.Module):
    def __init__(self, channels: int, dilation: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(channels)
        self.window = Window(channels, channels, dilation)

    def forward(self, states: Tensor, present: Tensor) -> Tensor:
        # Zeroing the gaps keeps a document's result independent of its neighbours in the batch.
        return torch.relu_(self.window(self.norm(states).mul_(present)))


def _means(states: Tensor, groups: Tensor) -> Tensor:
    counts = torch.bincount(groups)
    counts = functional.pad(counts, (0, padding(len(counts)))).clamp(min=1)[:, None]
    sums = states.new_zeros(len(counts), states.shape[1], dtype=torch.float32)
    return sums.index_add_(0, groups, states.float()).div_(counts).to(states.dtype)


class DocumentContext(nn.Module):
    """What the word's other occurrences look like, and what a short form's long form does."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(channels)
        self.occurrences = Dense(channels, channels)
        self.long_form = Dense(channels, channels)

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        states = self.norm(states)
        heard = self.occurrences(_means(states, batch.groups)).index_select(0, batch.groups)
        short = torch.nonzero(batch.long_forms >= 0)[:, 0]
        long = functional.pad(batch.long_forms[short], (0, 1 + padding(len(short) + 1)))
        defined = self.long_form(states.index_select(0, long))[: len(short)]
        return torch.relu_(heard.index_add_(0, short, defined))


class Recurrence(nn.Module):
    """A two-way LSTM over runs of 64 tokens, which go side by side for speed."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(channels)
        self.lstm = nn.LSTM(channels, channels // 2, batch_first=True, bidirectional=True)

    def forward(self, states: Tensor) -> Tensor:
        runs: Tensor = self.lstm(self.norm(states).unflatten(0, (-1, ROUND)))[0]
        return runs.flatten(0, 1)


class Sieve(nn.Module):
    """A first guess, from a token alone, at whether a name ends with it. Most sentences have none.

    A token's score is the sum of its word's, or its long form's last word's, and its features'.
    """

    def __init__(self, channels: int, threshold: float) -> None:
        super().__init__()
        self.threshold = threshold
        self.words = nn.Sequential(Dense(channels, 64), nn.ReLU(), Dense(64, 1))
        self.features = Dense(WIDTH, 1, bias=False)

    def forward(self, words: Tensor, batch: Batch) -> Tensor:
        heads = batch.words.where(batch.long_forms < 0, batch.words[batch.long_forms])
        scores: Tensor = self.words(words).index_select(0, heads) + self.features(batch.features)
        return scores[:, 0]


class Tagger(nn.Module):
    def __init__(self, shape: Shape, dropout: nn.Module | None = None) -> None:
        super().__init__()
        self.characters = nn.Embedding(CHARACTERS, shape.character_width, padding_idx=0)
        self.spelling = Window(shape.character_width, shape.character_channels)
        self.word = Dense(shape.vector_width + shape.character_channels, shape.channels)
        self.features = Dense(WIDTH, shape.channels, bias=False)
        self.sieve = Sieve(shape.channels, shape.sieve)
        self.recurrence = Recurrence(shape.channels) if shape.recurrent else None
        self.convolutions = nn.ModuleList(Convolution(shape.channels, d) for d in shape.dilations)
        self.context = DocumentContext(shape.channels)
        self.norm = nn.LayerNorm(shape.channels)
        self.labels = Dense(shape.channels, shape.conventions * len(LABELS))
        self.gate = Dense(shape.channels, shape.conventions)
        self.dropout = dropout or nn.Identity()

    def embed(self, vectors: Tensor, characters: Tensor) -> Tensor:
        """Each word out of context."""
        letters = self.spelling(self.characters(characters.flatten()))
        spelling = letters.unflatten(0, characters.shape).amax(1)
        words: Tensor = self.word(self.dropout(torch.cat([vectors, torch.relu(spelling)], 1)))
        return words

    def states(self, words: Tensor, batch: Batch) -> Tensor:
        states = self.dropout(words.index_select(0, batch.words)) + self.features(batch.features)
        if self.recurrence:
            states = states + self.dropout(self.recurrence(states))
        present = (batch.words > 0)[:, None].to(states.dtype)
        *first, last = self.convolutions
        for convolution in first:
            states = states + self.dropout(convolution(states, present))
        states = states + self.dropout(self.context(states, batch))
        states = states + self.dropout(last(states, present))
        normed: Tensor = self.dropout(self.norm(states))
        return normed

    def conventions(self, states: Tensor, batch: Batch) -> Tensor:
        """For each token, its document's score for each convention."""
        scores: Tensor = self.gate(_means(states, batch.passages))
        return scores.index_select(0, batch.passages)

    def forward(self, words: Tensor, batch: Batch) -> Tensor:
        """Each token's score for each label, given the embeddings of the batch's words."""
        states = self.states(words, batch)
        scores: Tensor = self.labels(states)
        if self.gate.out_features == 1:
            return scores
        weights = self.conventions(states, batch).T.float().softmax(0)[:, None]
        return torch.sum(scores.T.float().unflatten(0, (-1, len(LABELS))) * weights, 0).T
