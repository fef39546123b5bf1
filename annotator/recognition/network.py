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

from annotator.recognition import features
from annotator.recognition.features import Batch
from annotator.recognition.labels import LABELS


class Shape(Struct, frozen=True):
    vector_width: int
    channels: int
    dilations: tuple[int, ...] = (1, 2, 4, 1)
    character_width: int = 24
    character_channels: int = 64
    conventions: int = 1


class Window(nn.Conv2d):
    """A convolution of width three down the rows of a matrix.

    The rows are passed as a channels-last image, for which CPUs have the fastest kernels.
    """

    def __init__(self, inputs: int, outputs: int, dilation: int = 1) -> None:
        super().__init__(inputs, outputs, (1, 3), padding=(0, dilation), dilation=(1, dilation))

    def forward(self, input: Tensor) -> Tensor:
        image = input[None, None].permute(0, 3, 1, 2)
        return super().forward(image).permute(0, 2, 3, 1).flatten(0, 2)


class Convolution(nn.Module):
    def __init__(self, channels: int, dilation: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(channels)
        self.window = Window(channels, channels, dilation)

    def forward(self, states: Tensor, present: Tensor) -> Tensor:
        # Zeroing the gaps keeps a document's result independent of its neighbours in the batch.
        return torch.relu(self.window(self.norm(states) * present))


def _means(states: Tensor, groups: Tensor) -> Tensor:
    counts = torch.bincount(groups).clamp(min=1)[:, None]
    return states.new_zeros(len(counts), states.shape[1]).index_add_(0, groups, states) / counts


class DocumentContext(nn.Module):
    """What the word's other occurrences look like, and what a short form's long form does."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(channels)
        self.occurrences = nn.Linear(channels, channels)
        self.long_form = nn.Linear(channels, channels)

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        states = self.norm(states)
        heard = self.occurrences(_means(states, batch.groups)).index_select(0, batch.groups)
        short = torch.nonzero(batch.long_forms >= 0)[:, 0]
        defined = self.long_form(states.index_select(0, batch.long_forms[short]))
        return torch.relu(heard.index_add(0, short, defined))


class Tagger(nn.Module):
    def __init__(self, shape: Shape, dropout: nn.Module | None = None) -> None:
        super().__init__()
        self.characters = nn.Embedding(features.CHARACTERS, shape.character_width, padding_idx=0)
        self.spelling = Window(shape.character_width, shape.character_channels)
        self.word = nn.Linear(shape.vector_width + shape.character_channels, shape.channels)
        self.features = nn.Linear(features.WIDTH, shape.channels, bias=False)
        self.convolutions = nn.ModuleList(Convolution(shape.channels, d) for d in shape.dilations)
        self.context = DocumentContext(shape.channels)
        self.norm = nn.LayerNorm(shape.channels)
        self.labels = nn.Linear(shape.channels, shape.conventions * len(LABELS))
        self.gate = nn.Linear(shape.channels, shape.conventions)
        self.dropout = dropout or nn.Identity()

    def states(self, batch: Batch) -> Tensor:
        letters = self.spelling(self.characters(batch.characters.flatten()))
        spelling = letters.unflatten(0, batch.characters.shape).amax(1)
        words = self.word(self.dropout(torch.cat([batch.vectors, torch.relu(spelling)], 1)))
        states = self.dropout(words.index_select(0, batch.words)) + self.features(batch.features)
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

    def forward(self, batch: Batch) -> Tensor:
        """Each token's score for each label."""
        states = self.states(batch)
        scores: Tensor = self.labels(states).unflatten(1, (-1, len(LABELS)))
        return (scores * self.conventions(states, batch).softmax(1)[..., None]).sum(1)
