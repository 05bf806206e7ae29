"""Parse XML without expanding entities or loading external resources."""

from lxml import etree

from ingest.errors import IngestError
from ingest.readers.documents import Document

MAX_XML_BYTES = 128 << 20
Element = etree._Element  # noqa: SLF001
_ENTITIES_MESSAGE = "it declares XML entities, which no congressional file does"


def parse_xml(document: Document) -> Element:
    """Return the root element. Raises `IngestError` for invalid XML, entity declarations or over `MAX_XML_BYTES`."""
    content = document.read_bytes(MAX_XML_BYTES)
    parser = etree.XMLParser(resolve_entities=False, remove_blank_text=True, collect_ids=False)
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        message = _ENTITIES_MESSAGE if b"<!ENTITY" in content else f"it is not valid XML ({error.msg})"
        raise IngestError(message) from error
    dtd = root.getroottree().docinfo.internalDTD
    if dtd is not None and dtd.entities():  # type: ignore[union-attr]
        raise IngestError(_ENTITIES_MESSAGE)
    return root


def require_tag(root: Element, expected_tag: str) -> Element:
    """Return `root`, or raise `IngestError` if its tag differs: several hosts send error pages with status 200."""
    if (actual_tag := etree.QName(root).localname) != expected_tag:
        raise IngestError(f"the root element is <{actual_tag}>, where <{expected_tag}> was expected")
    return root


def get_text(element: Element, path: str) -> str:
    """The text at `path` with whitespace collapsed, or an empty string if the element is absent."""
    return " ".join((element.findtext(path) or "").split())
