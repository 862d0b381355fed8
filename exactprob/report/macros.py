r"""values.tex, which defines \exactprob{key} and \exactprobexact{key}."""

import re
from collections.abc import Iterable, Iterator

from exactprob.arithmetic import decimal_latex
from exactprob.display import latex_text
from exactprob.errors import InputError, quoted
from exactprob.report.certificate import Citation

HEADER = "% Written by exactprob cite"

# Both macros are expandable, and keys are detokenized, so that a language package's active characters do no harm.
# siunitx reads its argument with \protected@edef, where \protect is not \@typeset@protect: there the bare text is
# given. Writing to the .aux file is told apart from that by \thepage, which \protected@write sets to \relax.
# TeX expands the start of a table's cell before an S column can read it; \noexpand\empty stops that, and the
# question is then asked again.
_PREAMBLE = r"""% \exactprob{key} is a value, in text, in math or inside \num. \exactprobexact{key} is its exact form.
\begingroup\makeatletter\endlinechar=-1\relax%
\long\gdef\exactprob#1{\exactprob@use{value}{#1}}
\long\gdef\exactprobexact#1{\exactprob@use{exact}{#1}}
\gdef\exactprob@use#1#2{\ifcsname exactprob@#1@\detokenize{#2}\endcsname
  \expandafter\@firstoftwo\else\expandafter\@secondoftwo\fi
  {\csname exactprob@#1@\detokenize{#2}\endcsname}{\exactprobrefuse{#2}{is not in the claims file}}}
\protected\gdef\exactprobrefuse#1#2{\PackageError{exactprob}{The key `\detokenize{#1}' #2}
  {Correct the key or the claims file, and run exactprob cite again.}\textbf{??}}
\gdef\exactprob@typeset{\ifnum0\ifx\protect\@typeset@protect1\fi\ifx\thepage\relax1\fi>0\space
  \expandafter\@firstoftwo\else\expandafter\@secondoftwo\fi}
\gdef\exactprob@either#1#2{\exactprob@typeset{\noexpand\empty\exactprob@typeset{\ensuremath{#2}}{#1}}{#1}}
\def\exactprob@set#1#2#3{\expandafter\gdef\csname exactprob@value@\detokenize{#1}\endcsname{#2}
  \expandafter\gdef\csname exactprob@exact@\detokenize{#1}\endcsname{#3}}"""


def check_key(name: str) -> None:
    r"""Refuse a name that TeX would not read back as it stands inside \exactprob{...}."""
    if re.search(r"[\\{}%#^~$&]|  ", name) or not name.isprintable() or name != name.strip():
        raise InputError(
            rf"claim {quoted(name)}: its name is a key in LaTeX, so cannot hold \ {{ }} % # ^ ~ $ &, "
            "or a space at an end or beside another"
        )


def _definition(citation: Citation) -> str:
    key, decimal, form = citation.claim.name, citation.decimal, citation.exact

    def refusal(reason: str) -> str:
        return rf"\exactprobrefuse{{{key}}}{{{reason}}}"

    if decimal is None:
        value = latex_text(", ".join(citation.words)) or refusal("has no value, as its window is empty")
    else:
        value = rf"\exactprob@either{{{decimal}}}{{{decimal_latex(decimal)}}}" if set(decimal) & set("e-") else decimal
    if form is None:
        exact = refusal("has no exact form in the certificate; exact = true asks for one")
    elif not form.latex:
        exact = refusal("has an exact form that is too long to print; see certificate.json")
    else:
        exact = rf"\ensuremath{{{form.latex}}}"
    return rf"\exactprob@set{{{key}}}{{{value}}}{{{exact}}}"


def macros(citations: Iterable[Citation]) -> Iterator[str]:
    """The lines of values.tex. It needs no package."""
    yield f"{HEADER} from a claims file. Change that file, not this one."
    yield _PREAMBLE
    yield from map(_definition, citations)
    yield r"\endgroup%"
