"""Streaming the records of an XML file."""

from collections.abc import Iterator
from typing import IO

from lxml import etree

from dictionaries.files import InputError

Element = etree._Element


def elements(file: IO[bytes], *tags: str) -> Iterator[Element]:
    """Each element with one of the tags, dropped once it is used. No outside entity is read."""
    try:
        for _, element in etree.iterparse(
            file, tag=tags, resolve_entities=False, remove_comments=True, remove_pis=True
        ):
            yield element
            element.clear()
            for done in (element, *element.iterancestors()):
                while done.getprevious() is not None and (parent := done.getparent()) is not None:
                    del parent[0]
    except etree.XMLSyntaxError as error:
        raise InputError(f"The XML is damaged or cut short: {error.msg}.") from error
