"""What goes into the annotator and what comes out. Offsets count code points, end exclusive."""

from typing import Literal, Self

from msgspec import Struct

Method = Literal["exact", "abbreviation", "composite", "vector", "local", "corrected", "none"]


class Span(Struct, frozen=True):
    """A stretch of text that an input file marks, with the file's label and ids."""

    start: int
    end: int
    label: str
    ids: tuple[str, ...] = ()
    stated: str = ""  # what the file says is there, if it does; it may be wrong


class Document(Struct, frozen=True):
    id: str
    text: str
    title: str = ""  # if there is one, `text` starts with it
    spans: tuple[Span, ...] = ()
    year: int | None = None  # of publication

    @classmethod
    def from_parts(cls, id_: str, title: str, abstract: str, spans: tuple[Span, ...] = ()) -> Self:
        return cls(id_, " ".join(filter(None, (title, abstract))), title, spans)


class Abbreviation(Struct, frozen=True, gc=False):
    short: str
    long: str


class Candidate(Struct, frozen=True, gc=False):
    id: str
    name: str
    matched: str  # the concept's name that is closest to the mention
    score: float  # from the default normalizer, the probability that this concept is right


class Link(Struct, frozen=True, gc=False):
    """The concepts chosen for a name, the ranked candidates, and how they were found."""

    method: Method
    concepts: tuple[str, ...]
    candidates: tuple[Candidate, ...]

    @property
    def chosen(self) -> list[Candidate]:
        return [c for id_ in self.concepts for c in self.candidates if c.id == id_]


class Mention(Struct, frozen=True, gc=False):
    """A name found at `text[start:end]` of the unmodified document."""

    start: int
    end: int
    type: str
    link: Link


class AnnotatedDocument(Struct, frozen=True):
    document: Document
    abbreviations: tuple[Abbreviation, ...]
    mentions: tuple[Mention, ...]
