"""Files that invite a wrong model or wrong advice. Each kind has a sample in cases/, and others made here."""

import io
import os
import threading
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from solvers import InputError, ReadOptions, load_problem
from solvers.data import delimited

CASES = Path(__file__).parent / "cases"
RNG = np.random.default_rng(3)
FRAME = pd.DataFrame(RNG.normal(size=(12, 3)).round(4), columns=["a", "b", "y"])
CLEAN = FRAME.to_csv(index=False)


@pytest.fixture
def saved(tmp_path):
    def saved(content, name="data.csv"):
        """A case's name, or else the content of a new file."""
        if isinstance(content, str) and "\n" not in content:
            return CASES / content
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return saved


def fit(data, *arguments, **settings):
    problem, description = load_problem(data, *arguments, **settings)
    solution = problem.in_user_units(problem.points(problem.optimum)[0])
    return solution["intercept"], solution["coefficients"], " | ".join(description["preprocessing"])


def refusal(path, **options):
    with pytest.raises(InputError) as caught:
        load_problem(path, options=ReadOptions(**options))
    return caught.value


def with_column(cells, name="a"):
    return FRAME.assign(**{name: (cells * 12)[:12]}).to_csv(index=False)


def assert_clean(path, **options):
    assert fit(path, options=ReadOptions(**options))[:2] == fit(FRAME)[:2]


def test_a_logistic_table_gets_an_intercept():
    intercept, slopes, notes = fit(CASES / "imbalanced.csv")
    assert (intercept, slopes["x"]) == pytest.approx((-3.558, 1.384), abs=1e-3) and "--no-intercept" in notes
    table = pd.read_csv(CASES / "imbalanced.csv")
    assert np.mean((intercept + slopes["x"] * table.x > 0) == table.label) >= 0.945
    intercept, slopes, _ = fit(CASES / "imbalanced.csv", intercept=False)
    assert (intercept, slopes["x"]) == pytest.approx((0.02, 0.26), abs=0.01)


@pytest.mark.parametrize("standardise", [True, False])
def test_the_intercept_is_that_of_scikit_learn(standardise):
    X = np.random.default_rng(0).normal(5, 2, size=(300, 2))
    labels = X[:, 0] + np.random.default_rng(1).logistic(size=300) > 8
    expected = LogisticRegression(C=1e12, tol=1e-12, solver="newton-cholesky").fit(X, labels)
    intercept, slopes, _ = fit((pd.DataFrame(X), labels), ridge=0, options=ReadOptions(standardise=standardise))
    assert [intercept, *slopes.values()] == pytest.approx([*expected.intercept_, *expected.coef_[0]])
    for rows in (X, sparse.csr_array(X)):
        assert fit((rows, labels), ridge=0)[0] == 0
        assert fit((rows, labels), ridge=0, intercept=True)[0] == pytest.approx(intercept)


def test_a_start_may_leave_the_intercept_out():
    for start, expected in (([2], [2, 0]), ([2, 3], [2, 3])):
        problem, description = load_problem(CASES / "imbalanced.csv", start=start)
        assert problem.start.tolist() == expected and description["features"] == 1
    with pytest.raises(InputError, match="length 2"):
        load_problem(CASES / "imbalanced.csv", start=[1, 2, 3])


def test_a_column_of_ones_is_not_doubled():
    table = FRAME.assign(a=1, y=FRAME.y > 0)
    assert len(load_problem(table, options=ReadOptions(standardise=False))[0].start) == 2


@pytest.mark.parametrize("kind", ["minimise", "minimax"])
def test_scaling_uses_the_weights(kind):
    settings = {"kind": kind, "ridge": 0 if kind == "minimise" else None}
    intercept, slopes, _ = fit(CASES / "zero_weight.csv", weights=[1] * 8 + [0, 0], **settings)
    assert (intercept, slopes["a"]) == pytest.approx((1, 3))
    counts = [3, 0, 1, 2] * 3
    weighted, repeated = fit(FRAME, weights=counts, **settings), fit(FRAME.loc[FRAME.index.repeat(counts)], **settings)
    assert weighted[0] == pytest.approx(repeated[0]) and weighted[1] == pytest.approx(repeated[1])


def test_a_column_that_is_constant_up_to_rounding_is_dropped(saved):
    _, slopes, notes = fit(CASES / "near_constant.csv")
    assert slopes == {"a": pytest.approx(2, abs=0.05)} and "dropped the constant 'rate'" in notes
    assert list(fit(saved(with_column([1e6, 999999.999999999])))[1]) == ["b"]
    assert list(fit(FRAME.assign(a=[7.0] * 11 + [9.0]), weights=[1] * 11 + [0])[1]) == ["b"]
    assert list(fit(FRAME.assign(a=10**15 + np.arange(12) % 3))[1]) == ["a", "b"]
    assert "varies too little" in str(refusal(saved(with_column([0.3, 0.1 + 0.2, 0.7 - 0.4], "y"))))


def test_libsvm_features_keep_their_numbers(saved):
    assert list(fit(CASES / "zero_based.svm")[1]) == ["0", "1", "2"]
    _, slopes, notes = fit(saved("1 0:1 3:1\n-1 1:2\n"))
    assert list(slopes) == ["0", "1", "2", "3"] and "the first being number 2" in notes
    assert list(fit(saved("1 2:1 3:1\n-1 2:2\n"))[1]) == ["1", "2", "3"]


def test_a_huge_index_costs_only_the_entries(saved):
    path = saved("1 1:1 19000000:2\n-1 2:1\n1 5:3\n")
    problem, description = load_problem(path)
    assert description["features"] == 19_000_000 and problem.rows.shape == (3, 4)
    assert list(fit(path)[1]) == ["1", "2", "5", "19000000"]
    start = np.arange(20_000.0)
    assert load_problem(saved("1 3:1\n-1 20000:1\n"), start=start)[0].start.tolist() == [2, 19_999]


def test_a_target_that_looks_like_classes_is_noted(saved):
    assert "looks like 3 classes" in fit(CASES / "three_classes.csv")[2]
    assert "looks like 4 classes" in fit(saved("".join(f"{k % 4 + 1} 1:{k}\n" for k in range(9))))[2]
    assert "classes" not in fit(FRAME)[2] + fit(CASES / "three_classes.csv", "least-squares")[2]


@pytest.mark.parametrize(
    ("content", "decimal", "mean"),
    [
        ("point_thousands.csv", ",", 1776.3),
        ("a\ty\n12.500\t1\n250\t2\n1.250\t4\n2.000\t3\n", ",", 4000),
        ('a,y\n"12,500",1\n250,2\n"1,250",4\n"2,000",3\n', ".", 4000),
        ("a;y\n1.500;1\n2.250;2\n2.250;4\n", ".", 2),
    ],
)
def test_a_mark_that_may_be_thousands_is_asked_about(saved, content, decimal, mean):
    error = refusal(saved(content))
    assert "(line 2)" in str(error) and error.suggested == ReadOptions(decimal=decimal)
    assert load_problem(saved(content), options=error.suggested)[0].units.centre[0] == pytest.approx(mean, abs=0.05)


def test_one_sure_decimal_settles_the_file(saved):
    assert load_problem(saved("2.419;0.667;3.740\n2.638;1.401;4.330\n1.225;1.632;7.019\n"))[0].units.centre[0] < 3


def test_row_names_shift_no_column(saved):
    assert fit(CASES / "row_names.csv")[:2] == fit(CASES / "comment.csv")[:2]
    named = FRAME.set_axis([f"car {k}" for k in range(12)])
    assert_clean(saved(named.to_csv(index_label=False, sep="\t")))
    assert_clean(saved(FRAME.to_csv(index_label=False, sep=" ")), delimiter="space", header=1)
    assert "add the name that is missing" in str(refusal(saved(CLEAN.replace("a,b,y", "a,b"))))


@pytest.mark.parametrize(
    "cells",
    [
        ["5%", "3%", "7%"],
        ["$3.50", "$12.00", "$7.25"],
        ["3 625", "980", "12 100", "4 000"],
        ["3\u00a0625", "1\u00a0980", "12\u00a0100"],
        ["12 kg", "7.5 kg", "9 kg"],
        ["2024-01-05", "2024-02-11", "2023-12-30"],
        ["5/1/2024", "11/2/2024", "30/12/2023"],
        [f"{k}.5%" for k in range(12)],
    ],
)
def test_amounts_are_not_offered_as_categories(saved, cells):
    for content, cell in (("percent.csv", "5%"), (with_column(cells), cells[0])):
        message = str(refusal(saved(content)))
        assert f"{cell!r} at line 2" in message and "numbers with a sign or unit" in message
        assert "--one-hot" not in message and "Run it with" not in message


def test_categories_with_digits_are_still_categories(saved):
    for cells in (["1st", "2nd", "3rd"], ["Q1", "Q2", "Q3"], ["18-25", "26-40", "41-65"]):
        assert refusal(saved(with_column(cells))).suggested == ReadOptions(one_hot=True)
    terms = saved(with_column(["36 months", "48 months", "60 months"]))
    assert "a=36 months" in fit(terms, options=ReadOptions(one_hot=True))[1]


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        ("stray_label.csv", "'Yes' at line 4"),
        (with_column(["no", "yes"] * 5 + ["no", "yse"], "y"), "'yse' at line 13"),
        (with_column(["M", "B"] * 5 + ["b", "M"]), "'b' at line 12"),
    ],
)
def test_a_stray_label_is_shown(saved, content, shown):
    message = str(refusal(saved(content)))
    assert shown in message and "Run it with" not in message


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        ("dash.csv", "'-' at line 2"),
        (with_column([*range(7), "n.d.", *range(4)]), "'n.d.' at line 9"),
        (with_column([*range(11), "inf"], "y"), "'inf' at line 13"),
        (with_column(["-", "-", "-", 1.5, "-", "-", 2.5, "-", "-", 4, "-", "-"], "b"), "'-' at line 2"),
    ],
)
def test_a_stray_cell_is_shown_and_its_column_kept(saved, content, shown):
    message = str(refusal(saved(content), drop_missing=True))
    assert shown in message and "--drop" not in message


def test_labels_are_never_offered_for_dropping(saved):
    assert str(refusal(saved(with_column([None], "label")))).endswith("the target 'label' is empty")
    assert refusal(saved(with_column(["checked"], "remarks"))).suggested == ReadOptions(drop="remarks")


def test_clock_times_are_not_libsvm(saved):
    for content in ("clock_times.tsv", "y\tt\tx\n1\t9:30\t2\n2\t10:45\t1\n4\t11:00\t5\n"):
        assert str(refusal(saved(content))).endswith("--drop t")
        assert "t" not in fit(saved(content), options=ReadOptions(drop="t"))[1]


def test_a_comment_is_not_the_header(saved):
    assert list(fit(CASES / "comment.csv")[1]) == ["a", "b"]
    assert_clean(saved("# one, two, three\n# four, five, six\n" + CLEAN))
    assert_clean(saved("# one, two, three, four\n" + CLEAN))
    titled = saved("Survey, wave two, draft\n" + CLEAN)
    assert refusal(titled).suggested == ReadOptions(header=2)
    assert_clean(titled, header=2)
    assert list(fit(saved("# " + CLEAN))[1]) == ["# a", "b"]  # As numpy writes a header.


@pytest.mark.parametrize(
    "content", ["semicolon_cells.csv", with_column(["p;q;r", "s;t;u"]), with_column(["p\tq", "r\ts"])]
)
def test_a_mark_inside_cells_is_not_the_delimiter(saved, content):
    error = refusal(saved(content))
    assert error.suggested == ReadOptions(one_hot=True)
    assert "target: 'y'" in fit(saved(content), options=error.suggested)[2]


@pytest.mark.parametrize(
    ("content", "line"),
    [("unsorted.svm", 1), ("# head\n1 1:1\n\n-1 2:1\n1 2:1 2:3\n1 3:1 1:1\n", 5), ("1 1:1\n-1 1:2\n1 1:nan\n", 3)],
)
def test_bad_libsvm_gives_its_line(saved, content, line):
    assert f"line {line}," in str(refusal(saved(content)))


def test_spreadsheets_and_archives_are_read(saved, tmp_path):
    with zipfile.ZipFile(tmp_path / "one.zip", "w") as archive:
        archive.writestr("data.csv", CLEAN)
    assert_clean(tmp_path / "one.zip")
    FRAME.to_stata(tmp_path / "data.dta", write_index=False)
    assert_clean(tmp_path / "data.dta")
    pytest.importorskip("openpyxl")
    FRAME.to_excel(tmp_path / "data.xlsx", index=False, startrow=2, startcol=1)
    assert_clean(tmp_path / "data.xlsx")


def test_parquet_is_read(tmp_path):
    pytest.importorskip("pyarrow")
    FRAME.to_parquet(tmp_path / "data.parquet")
    assert_clean(tmp_path / "data.parquet")


@pytest.mark.parametrize(
    ("name", "format_name"),
    [
        ("a.npz", "NumPy"),
        ("a.parquet", "Parquet"),
        ("a.xlsx", "Excel"),
        ("a.zip", "zip archive of 2"),
        ("a.pkl", "pickle"),
    ],
)
def test_a_format_that_is_not_read_is_named(saved, name, format_name):
    content = io.BytesIO()
    np.savez(content, X=FRAME.to_numpy(), y=FRAME.y)
    message = str(refusal(saved(content.getvalue(), name)))
    assert format_name in message and "--encoding" not in message


def test_advice_on_the_encoding_is_given_once(saved):
    binary = saved(bytes(range(256)), "data.bin")
    assert "--encoding" in str(refusal(binary)) and "--encoding" not in str(refusal(binary, encoding="cp1252"))


def test_long_decimals_keep_their_digits(saved):
    cells = ["0.00000000000000012345678901234567", "0.30000000000000004", "123456.78901234567"]
    problem, _ = load_problem(saved(with_column(cells)), options=ReadOptions(standardise=False))
    assert problem.rows[:3, 0].tolist() == [float(cell) for cell in cells]


@pytest.mark.parametrize(("row", "message"), [("1,5;x;2", "'x' at line {}"), ("1;2;3;4;5", "line {}")])
@pytest.mark.parametrize("line", [1502, 1509])  # The first line of a block, and another.
def test_a_fault_far_down_a_long_file_is_found(saved, row, message, line, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CELLS", 1)
    lines = ["a;b;y", *(["1,5;2,5;3", "2,5;4;1", "0,5;1;2"] * 600)]
    lines[line - 1] = row
    assert message.format(line) in str(refusal(saved("\n".join(lines))))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_read(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_text, args=(CLEAN,), daemon=True).start()
    assert_clean(tmp_path / "pipe")
