"""Tables, and the formats that they are written in."""

from exactprob.display.cells import Cell, Math, Number, Tex, latex_text, number_or_text, own_latex
from exactprob.display.formats import FORMATS
from exactprob.display.tables import Judged, Report, Table, Tables

__all__ = [
    "FORMATS",
    "Cell",
    "Judged",
    "Math",
    "Number",
    "Report",
    "Table",
    "Tables",
    "Tex",
    "latex_text",
    "number_or_text",
    "own_latex",
]
