import random
from decimal import ROUND_DOWN, ROUND_HALF_EVEN, Decimal
from fractions import Fraction

import pytest

from exactprob import InputError, Value
from exactprob.report.printed import Figure, Printed

TWO_THIRDS = Value.of(2) / 3


@pytest.mark.parametrize(
    "text",
    [
        *("0.667", ".667", "+0.667", "0.666_667", "1", "1.", "67%", "66.7 %", "6.7e-1", "667E-3", "6.67×10^-1"),
        *("6.67 x 10^{-1}", "6.67*10^(−1)", "6.67·10⁻¹", "2/3", "= 4/6", "sqrt(4/9)", "< 0.7", "≤ 2/3", ">66%"),
    ],
)
def test_right_as_people_print_it(text):
    assert Printed.read(text).verdict(TWO_THIRDS).holds


@pytest.mark.parametrize(
    "text", ["0.666", "0.6670", "0", "66%", "6.6e-1", "6.7e-2", "0e0", "-0.667", "= 0.667", "3/4", "< 2/3", "> 1e-0"]
)
def test_wrong(text):
    assert str(Printed.read(text).verdict(TWO_THIRDS)) == "refuted"


@pytest.mark.parametrize("text", ["", "0,667", "about 1", "<> 1", "nan", "1.2.3"])
def test_not_a_number(text):
    with pytest.raises(InputError):
        Printed.read(text)


def test_exponents_of_any_size():
    tiny = TWO_THIRDS * Value.of(10) ** -(10**15)
    assert Printed.read(f"6.67e-{10**15 + 1}").verdict(tiny).holds
    assert not Printed.read(f"6.67e-{10**15}").verdict(tiny).holds
    assert Printed.read("0.000").verdict(-tiny).holds


def test_against_the_decimal_module():
    draw = random.Random(1)
    for _ in range(300):
        number, unit = Decimal(draw.randint(-3000, 3000) * 5).scaleb(-4), Decimal(1).scaleb(-draw.randint(0, 4))
        right, cut = (number.quantize(unit, way) for way in (ROUND_HALF_EVEN, ROUND_DOWN))
        value = Value.of(Fraction(number))
        for printed in (right - unit, right, right + unit):
            assert Printed.read(f"{printed:f}").verdict(value).holds == (printed == right)
        if cut != right:
            assert "truncated" in Figure.read(f"{cut:f}").slip(value)


@pytest.mark.parametrize(
    ("text", "number", "slip"),
    [
        ("0.666", "2/3", "truncated"),
        ("-6.66e-1", "-2/3", "truncated"),
        ("0.668", "2/3", "off by one"),
        ("9.99e-1", "1", "off by one"),
        ("-0.667", "2/3", "sign"),
        ("1200", "1234", "1.2e+3"),
        ("0.669", "2/3", None),
    ],
)
def test_slips(text, number, slip):
    found = Figure.read(text).slip(Value.of(Fraction(number)))
    assert found is None if slip is None else slip in found
