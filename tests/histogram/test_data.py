import io
import math
import random
import tracemalloc
from fractions import Fraction as F

import pytest

from exactprob.errors import ExactprobError, InputError, LimitError
from exactprob.histogram import Histogram
from exactprob.histogram.numerals import Numerals

CLEAN = Histogram([0.25, 0.5, 1, 0.125], 12).counts


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return Histogram.from_file(path, **{"level": 12} | options)

    return read


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("0.25\n0.5\n1\n0.125", {}),
        ("\ufeff0.25\r\n0.5\r\n1\r\n0.125\r\n", {}),
        ("0.25\r0.5\r1\r0.125\r", {}),
        ("\n  .25 \n\n+5e-1\n1.\n \t\n1.25E-01\u00a0\n\n", {}),
        ('"0.25"\n"0.5"\n"1"\n"0.125"\n', {}),
        ("0.25,\n0.5,\n1,\n0.125,\n", {}),
        ("Length, in metres\n0.25\n0.5\n1\n0.125\n", {}),
        ("Survey, 2024\n\n# wave 2\nx\n0.25\n0.5\n1\n0.125\n", {}),
        ('"Best" survey\nx\n0.25\n0.5\n1\n0.125\n', {}),
        ("Wert\n0,25\n0,5\n1\n0,125\n", {}),
        ('"0,25"\n"0,5"\n1\n"0,125"\n', {}),
        ("0,25\n0,5\n1\n0,125\n", {"decimal": "comma"}),
        ("name,x\na,0.25\n,\nb,0.5\nc,1\nd,0.125\n", {}),
        ("a,0.25\nb,0.5\nc,1\nd,0.125\n", {}),
        (",x\n0,0.25\n1,0.5\n2,1\n3,0.125\n", {}),
        ("sep=;\nTitel;;\nName;Wert;\na;0,25;\nb;0,5;\n;;\nc;1;\nd;0,125;\n", {}),
        ("x\nid\tx\n1\t0.25\n2\t0.5\n3\t1\n4\t0.125\n", {"column": "x"}),
        ("Made on 5.1.2024, by me\nid; X \n1;0,25\n2;0,5\n3;1\n4;0,125\n", {"column": "x"}),
        ('x,note\n0.25,"a;\n9"\n0.5,"b,c"\n1\n0.125,d\n', {"column": "x"}),
        ("1,0.25\n2,0.5\n3,1\n4,0.125\n", {"column": 2}),
        ("2023,2024\n1,0.25\n2,0.5\n3,1\n4,0.125\n", {"column": "2024"}),
        ("1  0.25\n2  0.5\n3  1\n 4 0.125\n", {"column": 2, "delimiter": "space"}),
        ("2024\n0.25\n0.5\n1\n0.125\n", {"skip": 1}),
        ("n,x\na,\nb,0.25\nc,NA\nd,0.5\ne,1\nf,0.125\n", {"skip_missing": True}),
        ("Waiting times at the clinic\nminutes\n0.25\n0.5\n1\n0.125\n", {}),
        ("Lengths\n\nmetres\n0.25\n0.5\n1\n0.125\n", {}),
        ("Lengths\nmetres\n0.25\n0.5\n1\n0.125\n", {"column": "metres"}),
        ("n,x\n-,[mm]\na,0.25\nb,0.5\nc,1\nd,0.125\n", {}),
        (",0\n0,0.25\n1,0.5\n2,1\n3,0.125\n", {}),
        (",0\n0,0.25\n1,0.5\n2,1\n3,0.125\n", {"column": 2}),
        ('"";"x"\n"1";0,25\n"2";0,5\n"3";1\n"4";0,125\n', {}),
        ('"x" "y"\n"1" 9 0.25\n"2" 9 0.5\n"3" 9 1\n"4" 9 0.125\n', {"delimiter": "space", "column": "y"}),
        ("n,x\na,0.25\nb,0.5\nEast Total,0.75\nc,1\nd,0.125\nMean,0.47\n", {"totals": "skip"}),
        ("n,x\nGood,0.25\nAverage,0.5\nGood,1\nPoor,0.125\n", {"totals": "keep"}),
        ("Survey, 2024\nWert\n0,25\n0,5\n1,0\n0,125\n", {"column": 1}),
        ("Survey, 2024\nn\tx\na\t0,25\nb\t0,5\nc\t1,0\nd\t0,125\n", {"column": 2}),
        ("Größe\n0.25\n0.5\n1\n0.125\n".encode("cp1252"), {}),
        ("x\n0.25\n0.5\n1\n0.125\n".encode("utf-16"), {"encoding": "utf-16"}),
    ],
)
def test_files_as_people_save_them(read, content, options):
    assert read(content, **options).counts == CLEAN


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("n;x\na;1.250,5\nb;−2.000\n", {}),
        ('x\n"1,250.5"\n"-2,000"\n', {}),
        ("1\u202f250.5\n-2'000\n", {}),
        ("x\n1 250,5\n-2 000\n", {}),
        ('"-2,000"\n1250.5\n', {"decimal": "point"}),
    ],
)
def test_thousands(read, content, options):
    assert (
        read(content, range="-2048,2048", **options).counts
        == Histogram([1250.5, -2000], 12, range=(-2048, 2048)).counts
    )


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "no number"),
        ("x\n", {}, "line 1 is 'x'"),
        ("1 0.5\n2 0.7\n", {}, "--delimiter space"),
        ("0,25\n0,5\n", {}, "line 1: '0,25' may be one number or two columns"),
        ("0,25\n0,5\n", {"column": 1}, "line 1: '0,25' may be one number or two columns"),
        ("a,b\n0,1\n0,1\n", {}, "line 2: the columns 'a', 'b' hold numbers"),
        ("x\n0.5\n0,25\n", {}, "line 3: '0,25' has a decimal comma"),
        ("n\tx\na\t1,234\n", {}, "line 2: the mark in '1,234' may be"),
        ("n;x\na;1.234\n", {}, "line 2: the mark in '1.234' may be"),
        ('x\n0.5\n"1,234"\n', {}, "line 3: .* if its comma separates thousands"),
        ("n,x\na,0.5\nb,0,25\n", {"column": "x"}, "line 3: it has 3 fields, not 2"),
        ("x\n1\t0.5\n", {"column": "x"}, "line 2: it has 2 fields, not 1"),
        ("0.5x\n0.25\n", {}, "line 1: '0.5x' is not a number; if the line is no data"),
        ("O.5\n0.25\n", {}, "line 1: 'O.5' is not a number"),
        ("x\nabout 1\n0.25\n", {}, "line 2: 'about 1' is not a number"),
        ("n,x\na,broken\nb,0.25\n", {}, "line 2: 'broken' is not a number"),
        ("wait (min)\nbroken\n0.25\n", {}, "line 2: 'broken' may be the header under a title, or a value"),
        ("Time spent waiting\nunknown\n0.25\n", {}, "line 2: the value is missing"),
        ("x\n950\n2.000\n", {}, "line 3: the mark in '2.000' may be"),
        ("x\nNA\nbroken\n0.25\n", {}, "line 3: 'broken' may be the header"),
        ("<LOD\n0.25\n", {}, "line 1: '<LOD' is not a number"),
        ("\\N\n0.25\n", {}, "line 1: the value is missing"),
        ("n,x\n,mm\na,0.25\n", {"column": "x"}, "line 2: .* --skip 2 and --column 2"),
        ("country,2020\na,5\nb,6\n", {}, "line 1: '2020' may be the column's name"),
        ("id,1,2\n7,0.5,0.1\n8,0.5,0.1\n", {"column": 2}, "line 1: '1' may be the column's name"),
        ("0,1\n0.5,0.1\n", {"column": 1}, "line 1: '0' may be the column's name"),
        (",0,1\n0,0.5,0.1\n", {"column": 1}, "may be a name or a number"),
        ("x\n$0,234\n$1,001\n", {}, "no number was found"),
        ("x\n0,5 kg\n", {}, "no number was found"),
        ("id,x\n1,5%\n", {}, "the columns 'id', 'x' hold numbers"),
        ("id,x\n0,NA\n1,NA\n", {}, "'id', counts the rows"),
        (",n\n0.5,1\n0.25,1\n", {}, "the columns 1, 'n' hold numbers"),
        ("1 234\n2 250\n", {}, "line 1: .* if its space separates thousands"),
        ('x\n"0,123"\n', {"decimal": "point"}, "line 2: '0,123' has a decimal comma"),
        ("n,x,note\na,1,\nb,0,25,\n", {"column": "x"}, "line 3: it has 4 fields, not 3"),
        ("n x y\n1 1 1\n1 1\n", {"column": "x", "delimiter": "space"}, "line 3: it has 2 fields, not 3"),
        ("n;x\na;0,25\nSumme;0,25\nb;0,5\n", {}, "line 3: the row labelled 'Summe'"),
        ("0.1\n0.2\n0.3\n0.2\n0.2\n1\n", {}, "line 6: '1' is the sum of the numbers above it"),
        ("NA\n0.25\n", {}, "line 1: the value is missing"),
        ("n,x\na,\nb,0.25\n", {}, "line 2: the value is missing"),
        ("a,\nb,0.25\n", {}, "line 1: the value is missing"),
        ("x\n0.5\ninf\n", {"skip_missing": True}, "line 3: 'inf' is not a number"),
        ("x\n0.5\nx\n0.25\n", {}, "line 3: 'x' is not a number"),
        ("0.5\nx\n0.25\n", {"column": "x"}, "line 1: '0.5' stands above the header"),
        ("0.5\n1_0\n", {}, "line 2: '1_0' is not a number"),
        ("0.5\n\n1.5\n", {}, "line 3: '1.5' is outside the range from 0 to 1"),
        ("-1e-900\n", {}, "line 1: '-1e-900' is outside"),
        ("n,x\na,0.25\nTotal,0.25\n", {}, "labelled 'Total'"),
        ('x,n\n0.25,"a\n0.5,b\n', {}, "line 3: a quote here or above"),
        ("x,x\n0.1,0.2\n", {"column": "x"}, "several columns are named"),
        ("id,length\n1,0.2\n", {"column": "lenght"}, "did you mean length"),
        ("1,0.2\n", {"column": 3}, "no header names a column '3'"),
        ("0.5\n".encode("utf-16"), {}, "--encoding utf-16"),
        ("0.5\n", {"encoding": "klingon"}, "unknown encoding"),
    ],
)
def test_what_is_unclear_names_its_line_and_cause(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


@pytest.mark.parametrize("line", ["0" * 100_001, "0." + "1" * 1000, "1e-1001", "1e" + "9" * 5000], ids=len)
def test_limits(read, line):
    with pytest.raises(LimitError, match=r"line 2.* past the limit"):
        read(f"0.5\n{line}\n")


def test_whatever_is_left_out_is_announced(read):
    assert read("0.5\n").reading == ""
    assert read('Title\nn;x\n"a\nb";0,5\n\nc;NA\n', skip_missing=True).reading == (
        "read 1 number from column 2 with decimal commas; line 2 is the header, 'x'; 1 title line left out, from "
        "'Title'; 1 empty row left out; 1 row with a missing value left out; 1 line break inside quotes"
    )


def test_units_and_rows_above_the_data_are_announced(read):
    assert read("x,n\n(mm),\n\n0.5,a\n0.5\n1,Total\n", totals="skip").reading == (
        "read 2 numbers from column 1; line 1 is the header, 'x'; line 2 holds the units, '(mm)'; 1 empty row left "
        "out; 1 row read with fields missing at the end; 1 total left out"
    )


def test_what_looks_like_a_header_or_a_sum_can_be_stated_to_be_data(read):
    assert read("2020\n5\n", skip=0, range="0,4096").n == 2
    assert read("0.1\n0.2\n0.3\n0.2\n0.2\n1\n", totals="keep").n == 6


@pytest.mark.parametrize(
    ("row", "message"),
    [("c,2", "'2' is outside"), ("c,?", "the value is missing"), ("Total,1", "the row labelled"), ('c,"1\n1"', "'1")],
)
def test_a_fault_far_down_names_its_line(read, row, message):
    with pytest.raises(InputError, match=f"line 1205: {message}"):
        read("n,x\n" + "a,0.5\n" * 1200 + '"b\r\nb",0.5\n\n' + f"{row}\n" + "a,0.5\n" * 5)


@pytest.mark.parametrize("closed", ["left", "right"])
def test_points_at_and_beside_edges_fall_where_fractions_put_them(read, closed):
    rng, lo, width = random.Random(3), F(-1, 3), F(4, 3)
    edges = [lo + width * k / 64 for k in range(1, 64, 3)]
    points = [rng.choice(edges) + F(rng.randint(-1, 1), 10 ** rng.randint(9, 60)) for _ in range(600)]
    points = [x for x in points if x < 1]
    expected = [0] * 64
    for x in points:
        position = 64 * (x - lo) / width
        expected[math.floor(position) if closed == "left" else math.ceil(position) - 1] += 1
    options = {"level": 6, "range": (lo, 1), "closed": closed}
    assert read("".join(f"{x * 10**70}e-70\n" for x in points), **options).counts == tuple(expected)
    assert Histogram(points, **options).counts == tuple(expected)


def test_a_table_is_not_taken_for_its_labels():
    class Frame(list):
        ndim = 2

    with pytest.raises(InputError, match="one column"):
        Histogram(Frame([0, 1]))


def test_sources(tmp_path):
    assert Histogram.from_file(io.StringIO("0.25\n0.75\n0.8\n")).counts == (1, 2)
    for source, message in ((tmp_path / "none", "cannot read"), (tmp_path, "cannot read"), (io.BytesIO(), "as text")):
        with pytest.raises(InputError, match=message):
            Histogram.from_file(source)


def test_decimals_are_read_as_fraction_reads_them():
    rng, numerals = random.Random(1), Numerals()
    for _ in range(5000):
        text = "".join(rng.choices("0019.+-e", k=rng.randint(1, 5)))
        try:
            expected = F(text)
        except ValueError:
            assert not numerals.accepts_all(["1", text])
        else:
            assert numerals.accepts_all(["1", text]) and numerals.read([text]) == [expected]


def test_no_text_gives_anything_but_a_result_or_a_refusal():
    rng, results = random.Random(2), 0
    pieces = ["0.5", "0,5", "1", "0", "x", "NA", ",", ";", "\t", " ", '"', "\n", "\n", "\n", "\r"]
    for _ in range(1500):
        text = "".join(rng.choices(pieces, k=rng.randint(0, 9)))
        try:
            results += Histogram.from_file(io.StringIO(text, newline=""), column=rng.choice([None, "x", 2])).n > 0
        except ExactprobError as refusal:
            assert "\n" not in str(refusal)
    assert results > 50


def test_memory_does_not_grow_with_the_rows(tmp_path):
    def peak(rows):
        (tmp_path / "rows").write_text("".join(f"0.{k}\n" for k in range(rows)))
        tracemalloc.start()
        assert Histogram.from_file(tmp_path / "rows").n == rows
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(30_000) < peak(3000) + 50_000
