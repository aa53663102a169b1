"""Workbooks, and text that spreadsheets and other programs write."""

import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from solvers import InputError, ReadOptions, load_problem

FEATURES = np.random.default_rng(0).normal(size=(12, 2)).round(3)
ROWS = [[a, b, 2 * a - b] for a, b in FEATURES.tolist()]
HEADER = ["a", "b", "y"]
NEGATED = [HEADER, *([a, b, -y] for a, b, y in ROWS)]


def coefficients(path, **options):
    problem, _ = load_problem(path, ridge=0, options=ReadOptions(**options))
    return list(problem.in_user_units(problem.optimum)["coefficients"].values())


@pytest.fixture
def workbook(tmp_path):
    def write(*sheets, states=(), replace=(b"", b"")):
        """`replace` edits the file's XML, for what other programs write and openpyxl does not."""
        book = openpyxl.Workbook()
        book.remove(book.active)
        for rows in sheets:
            sheet = book.create_sheet()
            for row in rows:
                sheet.append(row)
        for sheet, state in zip(book, states, strict=False):
            sheet.sheet_state = state
        book.save(tmp_path / "plain.xlsx")
        with zipfile.ZipFile(tmp_path / "plain.xlsx") as old, zipfile.ZipFile(tmp_path / "data.xlsx", "w") as new:
            for name in old.namelist():
                new.writestr(name, old.read(name).replace(b"<v></v>", b"<v />").replace(*replace))
        return tmp_path / "data.xlsx"

    return write


@pytest.mark.parametrize("states", [["hidden"], ["veryHidden", "hidden"]])
def test_the_first_visible_sheet_is_read(workbook, states):
    path = workbook(*[NEGATED] * len(states), [HEADER, *ROWS], NEGATED, states=states)
    assert coefficients(path) == pytest.approx([2, -1])


def test_a_hidden_sheet_and_an_error_in_an_old_workbook(tmp_path):
    xlwt, _ = pytest.importorskip("xlwt"), pytest.importorskip("xlrd")
    book = xlwt.Workbook()
    for name, rows in (("old", NEGATED), ("data", [HEADER, *ROWS])):
        sheet = book.add_sheet(name, cell_overwrite_ok=True)
        for (i, j), value in np.ndenumerate(np.array(rows, dtype=object)):
            sheet.write(i, j, value)
        sheet.visibility = int(name == "old")
    book.save(tmp_path / "data.xls")
    assert coefficients(tmp_path / "data.xls") == pytest.approx([2, -1])
    sheet.row(3).set_cell_error(1, "#DIV/0!")
    book.save(tmp_path / "data.xls")
    with pytest.raises(InputError, match="'#DIV/0!' at line 4"):
        load_problem(tmp_path / "data.xls")


def test_a_hidden_sheet_in_an_open_document(tmp_path):
    style = pytest.importorskip("odf.style")
    with pd.ExcelWriter(tmp_path / "data.ods", engine="odf") as writer:
        pd.DataFrame(NEGATED[1:], columns=HEADER).to_excel(writer, sheet_name="old", index=False)
        pd.DataFrame(ROWS, columns=HEADER).to_excel(writer, sheet_name="data", index=False)
        hidden = style.Style(name="hidden", family="table")
        hidden.addElement(style.TableProperties(display="false"))
        writer.book.automaticstyles.addElement(hidden)
        writer.sheets["old"].setAttribute("stylename", "hidden")
    assert coefficients(tmp_path / "data.ods") == pytest.approx([2, -1])


@pytest.mark.parametrize("saved", [b"<v />", b"<v>0</v>"])
@pytest.mark.parametrize("header", [[HEADER], []])
@pytest.mark.parametrize("columns", [{2}, {0}, {0, 1, 2}])
def test_formulas_with_no_saved_values_are_named(workbook, saved, header, columns):
    rows = [["=1+1" if j in columns else cell for j, cell in enumerate(row)] for row in ROWS]
    with pytest.raises(InputError, match=f"holds formulas with no saved values, the first at line {len(header) + 1}"):
        load_problem(workbook([*header, *rows], replace=(b"<v />", saved)))


def test_formulas_that_are_saved_or_dropped_do_no_harm(workbook):
    rows = [["c", *HEADER], *(["=1+1", *row] for row in ROWS)]
    assert coefficients(workbook(rows), drop="c") == pytest.approx([2, -1])
    assert coefficients(workbook(rows, replace=(b"<v />", b"<v>2</v>"))) == pytest.approx([2, -1])
    empty_text = workbook([HEADER, *ROWS, [1, 1, '=""']], replace=(b'"C14">', b'"C14" t="str">'))
    assert coefficients(empty_text, drop_missing=True) == pytest.approx([2, -1])


@pytest.mark.parametrize("drop_missing", [False, True])
@pytest.mark.parametrize(("error", "count"), [("#DIV/0!", 1), ("#REF!", 12), ("#NAME?", 7)])
def test_an_error_is_shown_with_its_line(workbook, tmp_path, error, count, drop_missing):
    rows = [HEADER, *([a, error, y] for a, _, y in ROWS[:count]), *ROWS[count:]]
    pd.DataFrame(rows).to_csv(tmp_path / "data.csv", header=False, index=False)
    for path in (workbook(rows), tmp_path / "data.csv"):
        with pytest.raises(InputError) as refusal:
            coefficients(path, drop_missing=drop_missing)
        assert f"'b' has the spreadsheet error {error!r} at line 2" in str(refusal.value)
        assert "--drop" not in str(refusal.value)


def test_a_cell_far_from_the_table_is_refused(workbook):
    path = workbook([HEADER, *ROWS, [1]], replace=(b'<row r="14"><c r="A14"', b'<row r="20000"><c r="XFD20000"'))
    with pytest.raises(InputError, match="spans too many cells"):
        load_problem(path)


@pytest.mark.parametrize("header", [[HEADER], []])
@pytest.mark.parametrize(
    ("hint", "delimiter"),
    [("sep=|\n", "|"), ("", "|"), ('"sep=~"\r\n', "~"), ("\ufeffSEP=:\n", ":"), ("sep= \n", " "), ("sep=;;\n", ";")],
)
def test_a_delimiter_is_taken_from_the_first_line(tmp_path, hint, delimiter, header):
    text = hint + "\n".join(delimiter.join(map(str, row)) for row in [*header, *ROWS])
    (tmp_path / "data.csv").write_bytes(text.encode())
    assert coefficients(tmp_path / "data.csv") == pytest.approx([2, -1])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,3 1:0.1 2:0.2\n2,5 1:-1\n2,7,9 2:3\n", "line 1 has several labels, '1,3'"),
        ("1 1:0.1 2:0.2\n2 1:-1\n2, 7 2:3\n", "line 3 has several labels, '2, 7'"),
        ("1,3 1:0,1 2:0,2\n2,5 1:-1\n", "not well-formed LIBSVM"),
    ],
)
def test_several_labels_in_a_row_are_named(tmp_path, text, cause):
    (tmp_path / "data.svm").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_problem(tmp_path / "data.svm")


@pytest.mark.parametrize("fill", [1e20, -9.97e36])
def test_a_fill_value_is_shown(fill):
    with pytest.raises(InputError, match="at row 12, in whose rounding its other numbers are lost"):
        load_problem(pd.DataFrame([*ROWS, [fill, fill, 0]], columns=HEADER))


def test_numbers_of_every_size_are_no_fill_values():
    problem, _ = load_problem(pd.DataFrame(ROWS, columns=HEADER).assign(a=np.logspace(0, 30, 12)))
    assert problem.n == 12


def test_a_first_sheet_of_notes_is_named(workbook):
    with pytest.raises(InputError, match="'Sheet', holds no table"):
        load_problem(workbook([["Notes"], ["The data is on the next sheet."]], [HEADER, *ROWS]))


@pytest.mark.parametrize("name", ["No", "Sl. No.", "row_number", "#", "rownames"])
def test_a_count_of_the_rows_is_no_feature(name):
    frame = pd.DataFrame(ROWS, columns=HEADER)
    with pytest.raises(InputError, match="looks like an id"):
        load_problem(frame.assign(**{name: range(1, 13)}), options=ReadOptions(target="y"))
    for other in ({name: np.arange(12) ** 2}, {"day": range(1, 13)}):
        assert load_problem(frame.assign(**other), options=ReadOptions(target="y"))[1]["features"] == 3
