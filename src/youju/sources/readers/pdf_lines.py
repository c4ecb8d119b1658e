"""A PDF's text layer as lines that know where they stand. All use of PDFium is here."""

import re
from contextlib import closing
from dataclasses import dataclass, replace
from threading import Lock
from unicodedata import normalize

import pypdfium2 as pdfium
from pypdfium2 import raw

from youju.errors import InputError

MAX_PAGES = 5000
_PDFIUM = Lock()  # PDFium is not thread-safe, even across documents.
_LINE = re.compile(r"[^\r\n]+")
_WORD = re.compile(r"\S+")
# What is set apart from the following words without being a cell: a bullet, an item's number, a currency sign.
_MARKER = re.compile(r"[^\w\s—–-]|\(?\w{1,2}[.)、）]|第.{1,5}[章节条]")
# Ligatures, and the radicals that some fonts give in place of the Chinese characters they look like.
_STAND_INS = re.compile(r"[\ufb00-\ufb06\u2f00-\u2fd5]")
# PDFium joins a word broken at a line's end, and leaves one of the first two where the hyphen was.
_UNPRINTED = re.compile(r"[\x02\ufffe\x00-\x1f\xad]")


@dataclass(frozen=True, slots=True)
class Cell:
    text: str
    left: float
    right: float


@dataclass(frozen=True, slots=True)
class Line:
    cells: tuple[Cell, ...]
    """Its words, parted wherever a gap is wider than the type is high."""
    page: int
    bottom: float
    size: float

    @property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.cells)


def read_pages(data: bytes) -> list[list[Line]]:
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(data)) as document:
            if len(document) > MAX_PAGES:
                raise InputError(f"it has more than {MAX_PAGES} pages; split it")
            return [_read_page(document, index) for index in range(len(document))]
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError("it is encrypted; save a copy without the password") from error
        raise InputError("it is damaged or is not a PDF; export or download it again") from error


def _read_page(document: pdfium.PdfDocument, index: int) -> list[Line]:
    with closing(document[index]) as page, closing(page.get_textpage()) as layer:
        # Character by character, because the bulk call's offsets are not those of the boxes.
        codes = (raw.FPDFText_GetUnicode(layer.raw, at) for at in range(layer.count_chars()))
        text = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)
        lines: list[Line] = []
        for line in filter(None, (_read_line(layer, match, index + 1) for match in _LINE.finditer(text))):
            if lines and _is_beside(lines[-1], line):  # PDFium also starts a line after a very wide gap.
                lines[-1] = replace(lines[-1], cells=lines[-1].cells + line.cells)
            else:
                lines.append(line)
        return lines


def _is_beside(left: Line, right: Line) -> bool:
    return abs(left.bottom - right.bottom) < left.size / 3 and left.cells[-1].right < right.cells[0].left


def _read_line(layer: pdfium.PdfTextPage, line: re.Match[str], page: int) -> Line | None:
    cells: list[Cell] = []
    sizes, bottom = [], 0.0
    for word in _WORD.finditer(line.string, *line.span()):
        if not (text := _printable(word[0])):
            continue
        left, bottom, _, top = layer.get_charbox(word.start(), loose=True)
        right = layer.get_charbox(word.end() - 1, loose=True)[2]
        sizes.append(top - bottom)
        if cells and (left - cells[-1].right < 0.9 * sizes[-1] or _MARKER.fullmatch(cells[-1].text)):
            cells[-1] = Cell(f"{cells[-1].text} {text}", cells[-1].left, right)
        else:
            cells.append(Cell(text, left, right))
    return Line(tuple(cells), page, bottom, round(sorted(sizes)[len(sizes) // 2], 1)) if cells else None


def _printable(word: str) -> str:
    if not word.isascii():
        word = word.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        word = _STAND_INS.sub(lambda match: normalize("NFKC", match[0]), word)
    return _UNPRINTED.sub("", word)
