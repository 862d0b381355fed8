"""What a table's cells hold. A plain string is text, and stays text in every format."""

import html
import re
from typing import NamedTuple, TypeAlias

from exactprob.arithmetic import decimal_latex


class Number(NamedTuple):
    """A decimal or a whole number, as exactprob prints it."""

    text: str

    @property
    def latex(self) -> str:
        return decimal_latex(self.text)


class Math(NamedTuple):
    """Mathematics that exactprob wrote, as text and for LaTeX's math mode. It never holds a user's text."""

    text: str
    latex: str


Cell: TypeAlias = str | Number | Math | None

_GREEK = (
    "α alpha β beta γ gamma δ delta ε varepsilon ζ zeta η eta θ theta κ kappa λ lambda μ mu ν nu ξ xi π pi ρ rho "
    "σ sigma τ tau φ varphi χ chi ψ psi ω omega Γ Gamma Δ Delta Θ Theta Λ Lambda Π Pi Σ Sigma Φ Phi Ψ Psi Ω Omega"
)
_SIGNS = "≤ le ≥ ge ≠ ne ≈ approx → to ∞ infty ∝ propto ∈ in ★ star • bullet ‖ Vert √ surd · cdot × times ± pm"
_NAMED = f"{_GREEK} {_SIGNS}".split()
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}", "−": "$-$"}
    | {symbol: f"$\\{name}${{}}" for symbol, name in zip(_NAMED[::2], _NAMED[1::2])}
    | {symbol: f"$_{digit}${{}}" for digit, symbol in enumerate("₀₁₂₃₄₅₆₇₈₉")}
)


def plain(cell: Cell) -> str:
    """A cell on one line, without the control characters that would steer a terminal."""
    if isinstance(cell, str):
        return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", cell)
    return "" if cell is None else cell.text


def latex_text(text: str) -> str:
    r"""Text that LaTeX prints as it stands.

    >>> print(latex_text(r"5% \input{x}"))
    5\% \textbackslash{}input\{x\}
    """
    return plain(text).translate(_LATEX)


def as_latex(cell: Cell) -> str:
    return f"${cell.latex}$" if isinstance(cell, Number | Math) else latex_text(cell or "")


def as_markdown(cell: Cell) -> str:
    if isinstance(cell, Number):
        return cell.text
    return re.sub(r"([\\`*\[\]<>|$&~#]|(?<!\w)_|_(?![^\W_]))", r"\\\1", plain(cell))


def as_html(cell: Cell) -> str:
    """For Jupyter, which typesets whatever stands between dollars unless its element is marked."""
    if isinstance(cell, Math) or (isinstance(cell, Number) and "e" in cell.text):
        return f"${html.escape(cell.latex)}$"
    text = html.escape(plain(cell))
    return f'<span class="tex2jax_ignore mathjax_ignore">{text}</span>' if "$" in text or "\\" in text else text


def as_csv(cell: Cell) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = plain(cell)
    return f"'{text}" if isinstance(cell, str) and text.lstrip().startswith(("=", "+", "-", "@")) else text
