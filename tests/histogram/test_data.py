import io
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
        ("n,x\na,0.5\nb,0,25\n", {"column": "x"}, "line 3 has 3 fields, not 2"),
        ("x\n1\t0.5\n", {"column": "x"}, "line 2 has 2 fields, not 1"),
        ("0.5x\n0.25\n", {}, "line 1: '0.5x' is not a number; if the line is a title"),
        ("O.5\n0.25\n", {}, "line 1: 'O.5' is not a number"),
        ("x\nabout 1\n0.25\n", {}, "line 2: 'about 1' is not a number"),
        ("n,x\na,unknown\nb,0.25\n", {}, "line 2: 'unknown' is not a number"),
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


def test_sources(tmp_path):
    assert Histogram.from_file(io.StringIO("0.25\n0.75\n0.8\n")).counts == (1, 2)
    for source, message in ((tmp_path / "none", "cannot read"), (tmp_path, "cannot read"), (io.BytesIO(), "as text")):
        with pytest.raises(InputError, match=message):
            Histogram.from_file(source)


def test_decimals_are_read_as_fraction_reads_them():
    rng, read = random.Random(1), Numerals().read
    for _ in range(5000):
        text = "".join(rng.choices("0019.+-e", k=rng.randint(1, 5)))
        try:
            expected = F(text)
        except ValueError:
            with pytest.raises(InputError):
                read(text)
        else:
            assert F(*read(text)) == expected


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
