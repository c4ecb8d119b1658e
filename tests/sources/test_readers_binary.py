"""PDF and Word files, built here."""

from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from youju.errors import InputError
from youju.sources.readers import read_document
from youju.sources.readers.docx import MAX_XML_BYTES


def pdf(*pages, trailer=""):
    """Each page is a list of (x, y, size, text)."""
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for page in pages:
        stream = "\n".join(f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET" for x, y, size, text in page)
        resources = "/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R{resources}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF".encode()


def flat(document):
    return [(part.headings, item.page, item.text) for part in document.passages for item in part.segments]


def test_pdf_headings_and_a_sentence_across_pages():
    first = [
        (50, 750, 20, "Returns"),
        (50, 720, 11, "Goods may be sent back. The refund is paid within"),
        (300, 30, 9, "1"),
    ]
    second = [(50, 750, 11, "seven days. Postage is free."), (50, 720, 11, "2.1 Gifts"), (300, 30, 9, "2")]
    document = read_document(pdf(first, second, [], []), ".PDF")
    assert flat(document) == [
        (("Returns",), 1, "Returns"),
        (("Returns",), 1, "Goods may be sent back."),
        (("Returns",), 1, "The refund is paid within seven days."),
        (("Returns",), 2, "Postage is free."),
        (("Returns", "2.1 Gifts"), 2, "2.1 Gifts"),
    ]
    assert document.warnings == ("pages 3, 4 have no text layer",)


def test_pdf_table_cells_find_their_columns_and_unit():
    grid = [["", "2022", "2023"], ["Net sales", "410", "520"], ["Grants", "", "7"]]
    cells = [(50 + 120 * x, 700 - 15 * y, 11, text) for y, row in enumerate(grid) for x, text in enumerate(row) if text]
    document = read_document(pdf([(50, 720, 11, "(in millions)"), *cells]), ".pdf")
    assert [text for _, _, text in flat(document)][1:] == [
        "Net sales; 2022: 410 million; 2023: 520 million",
        "Grants; 2023: 7 million",
    ]


def test_pdf_unit_reaches_rows_parted_by_single_spaces():
    lines = ["(in millions)", "Item 2022 2023", "Net sales 410 520", "We hired 20 people."]
    document = read_document(pdf([(50, 700 - 15 * y, 11, line) for y, line in enumerate(lines)]), ".pdf")
    assert [text for _, _, text in flat(document)][1:] == [
        "Item: Net sales; 2022: 410 million; 2023: 520 million",
        "We hired 20 people.",
    ]


def test_pdfs_can_be_read_from_many_threads():
    files = [pdf([(50, 700, 11, f"This is file {number}.")]) for number in range(40)]
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda data: flat(read_document(data, ".pdf"))[0][2], files))
    assert found == [f"This is file {number}." for number in range(40)]


def saved(document):
    buffer = BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def test_word_headings_lists_and_merged_cells():
    word = docx.Document()
    word.add_heading("年报", 1)
    word.add_paragraph("一、经营情况")
    word.add_paragraph("保修", "List Bullet")
    word.add_paragraph("两年", "List Bullet 2")
    word.add_paragraph("单位：万元")
    table = word.add_table(3, 3)
    for row, values in enumerate([["地区", "营收", ""], ["", "2022", "2023"], ["华东", "410", "5230"]]):
        for column, value in enumerate(values):
            table.cell(row, column).text = value
    table.cell(0, 1).merge(table.cell(0, 2))
    table.cell(0, 0).merge(table.cell(1, 0))
    found = flat(read_document(saved(word), ".docx"))
    assert [text for _, _, text in found][2:] == [
        "保修",
        "保修: 两年",
        "单位：万元",
        "地区: 华东; 营收 2022: 410万元; 营收 2023: 5230万元",
    ]
    assert found[-1][0] == ("年报", "一、经营情况")


def test_word_reads_tracked_changes_as_accepted_and_quotes_links():
    word = docx.Document()
    link = word.part.relate_to("https://a.example", docx.opc.constants.RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    paragraph = f"""<w:p {nsdecls("w", "r")}><w:del><w:r><w:delText>Ten</w:delText></w:r></w:del>
        <w:ins><w:r><w:t>Five</w:t></w:r></w:ins>
        <w:hyperlink r:id="{link}"><w:r><w:t xml:space="preserve"> days</w:t></w:r></w:hyperlink></w:p>"""
    word.element.body.insert(0, parse_xml(paragraph))
    (segment,) = read_document(saved(word), ".docx").passages[0].segments
    assert (segment.text, segment.quote) == ("Five days", "Five days <https://a.example>")


def test_a_word_file_that_unpacks_too_far_is_refused():
    buffer = BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", bytes(MAX_XML_BYTES + 1))
    with pytest.raises(InputError, match="unpacks"):
        read_document(buffer.getvalue(), ".docx")


LOCKED = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>/ID[<00><00>]"


@pytest.mark.parametrize(
    ("data", "suffix", "cause"),
    [
        (pdf([], []), ".pdf", "OCR"),
        (pdf([], trailer=LOCKED), ".pdf", "password"),
        (pdf([])[:40], ".pdf", "damaged"),
        (b"", ".pdf", "damaged"),
        (saved(docx.Document())[:900], ".docx", "damaged"),
        (b"\xd0\xcf\x11\xe0 and so on", ".docx", "old .doc"),
    ],
    ids=["scan", "locked", "cut-pdf", "empty", "cut-docx", "renamed-doc"],
)
def test_unreadable_files_name_the_cause(data, suffix, cause):
    with pytest.raises(InputError, match=cause):
        read_document(data, suffix)
