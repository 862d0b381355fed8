"""What real pdflatex makes of the cited files."""

import shutil
from math import comb
from pathlib import Path

import pytest
from claims import TWO_DICE, claims_file, needs_tex, pdflatex, typeset

from exactprob.report.citing import cite

ROOT = Path(__file__).parents[2]
SIXES = {"prior": "Die(6)", "where": "count(6) = N", "query": "prob", "digits": 4}


def test_the_tutorial_shows_the_example_as_it_is():
    for name in ("claims.toml", "paper.tex"):
        assert (ROOT / "docs/example" / name).read_text() in (ROOT / "docs/tutorial.md").read_text()


@needs_tex
def test_the_example_paper_holds_the_right_digits(tmp_path):
    shutil.copy(ROOT / "docs/example/paper.tex", tmp_path)
    cite(ROOT / "docs/example/claims.toml", tmp_path / "numbers")
    errors, text = pdflatex(tmp_path)
    # By inclusion and exclusion, the ways for 100 dice to total at most 300, which mirror those for at least 400.
    ways = sum((-1) ** j * comb(100, j) * comb(300 - 6 * j, 100) for j in range(34))
    assert not errors and f"withprobability{ways / 6**100:.6f}," in text
    assert f"{6**6 - 5**6}{6**6}≈{1 - (5 / 6) ** 6:.3f}." in text


@pytest.fixture
def numbers(tmp_path):
    claims = [
        SIXES | {"name": "tiny_1:é (a)", "N": "10^15"},
        SIXES | {"name": "log", "N": 2, "query": "log(prob)"},
        SIXES | {"name": "long", "N": 1000},
        TWO_DICE | {"name": "empty", "N": [1, 2], "query": "block(6)"},
    ]
    cite(claims_file(tmp_path, *claims), tmp_path)
    return tmp_path


@needs_tex
def test_numbers_print_in_text_in_math_and_through_siunitx(numbers):
    # log10(6) = 0.778151250383643632508..., and 10^(1 - 0.632508...) = 2.3307...
    tiny, log = "2.331×10−778151250383644", "−3.584"
    places = ["%s", "$%s$", r"\num{%s}", r"\begin{tabular}{S}%s\end{tabular}", r"\section*{%s}"]
    body = r"\par ".join(
        place.replace("%s", rf"\exactprob{{{key}}}") for key in ("tiny_1:é (a)", "log") for place in places
    )
    errors, text = typeset(numbers, rf"\input{{values}}{body}\exactprobexact{{log}}.", "siunitx")
    assert (errors, text) == ("", f"{tiny * 5}{log * 5}−2log(2)−2log(3).1")


@needs_tex
@pytest.mark.parametrize(
    ("use", "message"),
    [
        (r"\exactprob{lgo}", "`lgo' is not in the claims file"),
        (r"\exactprobexact{long}", "too long to print"),
        (r"\exactprob{empty/1}", "window is empty"),
        (r"\num{\exactprob{lgo}}", "lgo"),
    ],
)
def test_what_cannot_be_printed_is_an_error(numbers, use, message):
    assert message in typeset(numbers, rf"\input{{values}}{use}", "siunitx" if "num" in use else "booktabs")[0]


@needs_tex
def test_a_users_text_stays_text(tmp_path):
    (tmp_path / "other.tex").write_text("INCLUDED")
    text = r"\input{other} 5% #1 & }"
    table = TWO_DICE | {"caption": text, "note": text, "corner": text, "query": "prob", "digits": 2}
    cite(claims_file(tmp_path, tables=[table | {"rows": [{"head": "[1]"}], "columns": [{"head": text}]}]), tmp_path)
    errors, printed = typeset(tmp_path, r"\input{high}")
    assert not errors and printed.count(text.replace(" ", "")) == 4 and "[1]0.083" in printed


@needs_tex
def test_the_papers_tables_compile(tmp_path):
    shutil.copytree(ROOT / "tables", tmp_path, dirs_exist_ok=True)
    body = r"\input{values}\input{table-1}\input{table-2}\input{table-3}\exactprobexact{table-3/100/exact}"
    errors, text = typeset(tmp_path, body)
    assert not errors and "250.2000.0450.4000.410" in text and "41103" in text
