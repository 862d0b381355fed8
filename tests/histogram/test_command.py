import csv
import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from exactprob.arithmetic import Value
from exactprob.cli import run
from exactprob.histogram import Check, Histogram, Inequalities

DATA = "0\n0.1\n0.25\n0.4\n0.55\n0.6\n0.7\n0.75\n1\n"


@pytest.fixture
def histogram(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def histogram(*arguments, data=DATA):
        (tmp_path / "data.txt").write_text(data)
        return run(["histogram", "data.txt", *arguments]), *capsys.readouterr()

    return histogram


def test_csv_has_a_row_for_each_cell_and_rounds_outward(histogram):
    status, out, err = histogram("--level", "2", "--format", "csv", "--digits", "5")
    rows = list(csv.DictReader(out.splitlines()))
    assert (status, err, [row["count"] for row in rows]) == (0, "", ["3", "1", "4", "1"])
    # The interval is 4·[0.0992460911…, 0.5718584618…], and the mean 16/13.
    assert [rows[0][key] for key in ("from", "to", "mean_density", "lower", "upper")] == [
        *("0", "0.25", "1.2308", "0.39698", "2.2875")
    ]


def test_standard_input_with_points_on_every_edge():
    arguments = ["histogram", "-", "--range", "0,0.8", "--level", "3", "--closed", "left", "--format", "csv"]
    data = "\ufeffx\r\n" + "".join(f"0.{k}\r\n" for k in range(8))
    program = [sys.executable, "-c", "from exactprob.cli import main; main()"]
    done = subprocess.run([*program, *arguments], input=data.encode(), capture_output=True, check=True)
    rows = list(csv.DictReader(done.stdout.decode().splitlines()))
    assert [(row["to"], row["count"], row["mean_density"]) for row in rows] == [
        (f"0.{k}", "1", "1.25000000000000") for k in range(1, 9)
    ]


def test_a_title_changes_only_the_message(histogram):
    clean, titled = histogram(), histogram(data=f"Lengths\nx\n{DATA}")
    assert titled[:2] == clean[:2] and "1 title line left out" in titled[2]
    assert clean[1].rstrip() == str(Histogram(DATA.split())) and "not frequentist coverage" in clean[1]


def test_json_has_every_table_and_the_checks(histogram):
    status, out, _ = histogram("--level", "2", "--check", "--truth", "5/32,7/32,9/32,11/32", "--format", "json")
    *tables, checks = json.loads(out)
    assert status == 0 and [len(table["rows"]) for table in tables] == [4, 3, 3, 4]
    assert {row["check"].rstrip("abcde") for row in checks["rows"][:-1]} == {f"K{k}" for k in range(1, 11)}
    assert {row.get("verdict") for row in checks["rows"]} == {"holds", "vacuous", None}


def test_the_table_of_covariances(histogram):
    out = histogram("--level", "2", "--table", "covariance", "--truth", "(x+x^2)/2", "--format", "csv", "--digits", "4")
    assert out[1].splitlines()[1] == "0,0,0,0,0.07101,0.6391,0.9375,-0.2984"


def test_exact_moments(histogram):
    out = histogram("--level", "2", "--exact", "--table", "haar", "--format", "csv")[1]
    assert out.splitlines()[3].startswith("1,1,3*sqrt(2)/13,82/1183,sqrt(2)/3,")
    assert "0,0.25,3,4,16/13,288/1183," in histogram("--level", "2", "--exact", "--format", "csv")[1]


def test_counts_in_place_of_a_file(histogram, capsys):
    from_file = histogram("--level", "2", "--format", "csv")[1]
    assert run(["histogram", "--counts", "3,1,4,1", "--format", "csv"]) == 0
    assert capsys.readouterr().out == from_file
    assert run(["histogram"]) == run(["histogram", "--counts", "3,1", "--column", "x"]) == 2


def test_a_refuted_check_sets_the_status(histogram, monkeypatch):
    monkeypatch.setattr(Inequalities, "k4", lambda self: [Check.of("K4", "false", Value.of(2).sqrt(), 1)])
    status, out, _ = histogram("--check", "--format", "csv")
    assert status == 1 and "K4,false,1.41421356237310,1.00000000000000,1.4,refuted" in out


def test_the_plot_has_three_panels(histogram, tmp_path):
    assert histogram("--level", "2", "--plot", "posterior.svg")[0] == 0
    names = [element.get("id", "") for element in ElementTree.parse(tmp_path / "posterior.svg").iter()]
    assert [name for name in names if name.startswith("axes_")] == ["axes_1", "axes_2", "axes_3"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--range", "0,0.5", "--plot", "p.svg"], 2, "line 5: '0.55' is outside"),
        (["--counts", "1,2"], 2, "one source"),
        (["--plot", "p.doc"], 2, ".svg"),
        (["--truth", "uniform"], 2, "--check"),
        (["--set", "C=2"], 2, "--check"),
        (["--check", "--set", "C"], 2, "C=2"),
        (["--check", "--table", "cdf", "--format", "csv"], 2, "one table"),
        (["--level", "40"], 3, "limit of 12"),
        (["--digits", "101"], 3, "limit of 100"),
        (["--range", "0,10^200", "--plot", "p.svg"], 3, "axis"),
    ],
)
def test_refusals_write_nothing(histogram, tmp_path, arguments, status, message):
    result = histogram(*arguments)
    assert result[:2] == (status, "") and message in result[2]
    assert [path.name for path in tmp_path.iterdir()] == ["data.txt"]
