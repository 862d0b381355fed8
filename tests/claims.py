"""Claims files written from Python's own data, and LaTeX run on what they give."""

import json
import shutil
import subprocess

import pytest

TWO_DICE = {"name": "high", "prior": "Die(6)", "where": "sum(x) >= 11", "N": 2}
"""Its `prob` is 3/36, and given that, the first die is a six with probability 2/3."""

needs_tex = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="pdflatex and pdftotext are not installed"
)


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {toml(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value, ensure_ascii=False)


def claims_file(folder, *claims, **parts):
    """A claims file in the folder. A key of a claim whose value is None is left out."""
    claims = [{key: value for key, value in claim.items() if value is not None} for claim in claims]
    path = folder / "claims.toml"
    path.write_text("".join(f"{key} = {toml(part)}\n" for key, part in {"claims": claims, **parts}.items()), "utf-8")
    return path


def pdflatex(folder, name="paper"):
    """The errors that TeX reports and, if there are none, the PDF's text without white space."""
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", name]
    log = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace", timeout=120)
    if log.returncode:
        return log.stdout[log.stdout.find("\n!") :].replace("\n", ""), ""
    text = subprocess.run(["pdftotext", "-raw", f"{name}.pdf", "-"], cwd=folder, capture_output=True, check=True)
    return "", "".join(text.stdout.decode().split())


def typeset(folder, body, packages="booktabs"):
    document = rf"\documentclass{{article}}\usepackage{{{packages}}}\begin{{document}}{body}\end{{document}}"
    (folder / "paper.tex").write_text(document, "utf-8")
    return pdflatex(folder)
