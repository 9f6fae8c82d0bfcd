import io
import json
import shutil
import zipfile

import docx
import pptx
import pytest
from PIL import Image

import sakin
from tests.samples import EXAMPLES, dropped, kept, outcome, prose


@pytest.fixture
def files(tmp_path):
    (tmp_path / "files/sub").mkdir(parents=True)
    return tmp_path / "files"


def texts(folder, out):
    return {row["id"]: row["text"] for row in kept(sakin.run(folder, out, recipe="documents"))}


def test_the_example_files_are_read_with_their_paths_as_ids(out):
    found = texts(EXAMPLES / "documents", out)
    assert list(found) == ["handbook.md", "minutes.docx", "permits.csv", "safety.pdf"]
    assert found["handbook.md"].endswith("- Tell the office where you are going: [EMAIL]\n")
    assert found["permits.csv"].endswith("site: Old mill, north bank; permit ends: 2027-09-30; phone: [PHONE]")
    assert found["safety.pdf"].endswith("turns brown or begins to rise.")


def test_word_and_powerpoint_keep_their_order_lists_tables_and_notes(files, out):
    word = docx.Document()
    word.add_paragraph("経費の精算")
    word.add_paragraph("領収書", style="List Bullet")
    for cell, text in zip(word.add_table(2, 2)._cells, "abcd", strict=True):
        cell.text = text
    last = word.add_paragraph("Ends ")._p
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    last.append(docx.oxml.parse_xml(f"<w:ins {namespace}><w:r><w:t>here</w:t></w:r></w:ins>"))
    word.save(files / "sub/Notes.DOCX")
    slides = pptx.Presentation()
    slide = slides.slides.add_slide(slides.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = "Plan", "First\nSecond"
    slide.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "Grouped"
    slide.notes_slide.notes_text_frame.text = "Speak slowly"
    slides.save(files / "talk.pptx")
    assert texts(files, out) == {
        "sub/Notes.DOCX": "経費の精算\n\n- 領収書\n\na | b\n\nc | d\n\nEnds here",
        "talk.pptx": "Plan\nFirst\nSecond\nGrouped\nSpeak slowly",
    }


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8-sig"), (";", "cp932"), ("\t", "utf-16")])
def test_a_table_reads_the_same_however_a_spreadsheet_saved_it(files, out, delimiter, encoding):
    table = '場所|説明\r\n\r\n上流の曲がり角|"流れがゆるやかで、砂がたまりやすい場所です"\r\n|\r\n'
    (files / "a.csv").write_bytes(table.replace("|", delimiter).encode(encoding))
    assert texts(files, out) == {"a.csv": "場所: 上流の曲がり角; 説明: 流れがゆるやかで、砂がたまりやすい場所です"}


def test_word_keeps_the_words_under_ruby_and_the_columns_of_merged_cells_also_in_its_strict_form(files, out):
    word, namespace = docx.Document(), "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    ruby = "<ruby><rt><r><t>さきん</t></r></rt><rubyBase><r><t>砂金</t></r></rubyBase></ruby>"
    (paragraph := word.add_paragraph("川の"))._p.append(docx.oxml.parse_xml(f'<r xmlns="{namespace}">{ruby}</r>'))
    table = word.add_table(2, 3)
    for cell, text in zip(table._cells, ["Name", "Team", "Town", "A", "", "Hull"], strict=True):
        cell.text = text
    table.cell(1, 0).merge(table.cell(1, 1))
    word.save(plain := io.BytesIO())
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(files / "strict.docx", "w") as strict:
        for name in source.namelist():
            other = b"http://purl.oclc.org/ooxml/wordprocessingml/main"
            strict.writestr(name, source.read(name).replace(namespace.encode(), other))
    word.styles.add_style("Unseen", docx.enum.style.WD_STYLE_TYPE.CHARACTER).font.hidden = True
    paragraph.add_run("draft", "Unseen")
    word.save(files / "usual.docx")
    result = sakin.run(files, out, recipe="documents", set={"dedup.enabled": False})
    assert [row["text"] for row in kept(result)] == ["川の砂金\n\nName: A; Town: Hull"] * 2


@pytest.mark.parametrize(
    ("table", "text"),
    [
        ('id,code\n1,"' + "a();\n" * 2000 + '"', "id: 1; code: a(); a();"),
        ("question\nWhat is P(A|B)?", "question\nWhat is P(A|B)?"),
    ],
    ids=["long cell", "one column"],
)
def test_what_a_cell_holds_is_not_taken_for_the_delimiter(files, out, table, text):
    (files / "a.csv").write_text(table)
    assert texts(files, out)["a.csv"].startswith(text)


def test_a_tables_headings_reach_the_masker_and_hidden_text_stays_hidden(files, out):
    rows = [["Name", "Phone", "Password"], ["Front desk", "4158675306", "Tr0ub4dor3xT"]]
    word = docx.Document()
    for cell, text in zip(word.add_table(2, 3)._cells, [*rows[0], *rows[1]], strict=True):
        cell.text = text
    power = word.add_paragraph("10")
    power.add_run("6").font.superscript = power.add_run("draft").font.hidden = True
    word.save(files / "a.docx")
    (files / "b.csv").write_text("sep=;\nStaff list\n" + "\n".join(map(";".join, rows)))
    (files / "c.csv").write_text("Bend,415-867-5303\nMill,415-867-5304")
    line = "Name: Front desk; Phone: [PHONE]; Password: [SECRET]"
    assert list(texts(files, out).values()) == [
        f"{line}\n\n10^6",
        f"Staff list\n{line}",
        "Bend | [PHONE]\nMill | [PHONE]",
    ]


def test_files_without_text_are_counted_by_reason_and_the_rest_go_on(files, out):
    shutil.copy(EXAMPLES / "documents/safety.pdf", files / "good.pdf")
    shutil.copy(files / "good.pdf", files / "sub/copy.pdf")
    Image.new("L", (60, 80)).save(files / "scan.pdf")
    (files / "cut.docx").write_bytes((EXAMPLES / "documents/minutes.docx").read_bytes()[:900])
    (files / "locked.docx").write_bytes(b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"))
    with zipfile.ZipFile(bomb := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("word/document.xml", bytes(2 << 20))
    for name, content in {"bomb.docx": bomb.getvalue(), "old.zip": b"PK", "a.xls": b"x", "~$open.docx": b"x"}.items():
        (files / name).write_bytes(content)
    result = sakin.run(files, out, recipe="documents", set={"read.max_record_bytes": 1 << 20})
    assert {row["id"]: row["reason"] for row in dropped(result)} == {
        **{"a.xls": "unsupported_type", "old.zip": "unsupported_type", "bomb.docx": "too_large", "cut.docx": "damaged"},
        **{"locked.docx": "encrypted", "scan.pdf": "scanned", "sub/copy.pdf": "exact_duplicate"},
    }
    assert json.loads(kept(result)[0]["metadata"])["pages"] == 1
    assert "cut.docx: not a readable .docx file" in result.problems[0]


def test_reports_that_differ_in_their_figures_are_not_duplicates(files, out):
    for month in range(5):
        lines = (f"Sales of item {name} came to {month * 977 + at} units in all" for at, name in enumerate("abcdefgh"))
        (files / f"{month}.txt").write_text("\n".join(lines))
    assert len(texts(files, out)) == 5


def test_a_path_is_masked_like_any_other_string(files, out):
    (files / "for someone@example.com .txt").write_text("A note.")
    assert list(texts(files, out)) == ["for [EMAIL] .txt"]
    assert not any(b"someone@" in path.read_bytes() for path in out.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("text", "damaged"),
    [
        ("Tlie c0mmittee met ou Mon|day ; aud tHe rep0rt . was r e a d a l o u d ~ by th\ufffd clerk", True),
        ("On the 21st, JavaScript's x86_64 build ran 5km/h faster (see https://a.example/b2c) — e.g. in H2O.", False),
        ("Contents . . . . . . . . . . . . . . . . . . 1\nL’été à l’île d’Yeu, c’est-à-dire 你好，世界。", False),
    ],
)
def test_ocr_damage_is_told_from_technical_text(text, damaged):
    result = outcome(f"{prose(1, 6)}\n{text}", "quality", max_misread_word_share=0.02, min_letter_token_share=None)
    assert getattr(result, "reason", None) == ("ocr_damage" if damaged else None)
