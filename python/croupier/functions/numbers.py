"""Arithmetic."""

from croupier.column import Column, ColumnOrName, as_column, call
from croupier.functions import _make

pi = _make.of_none("pi")
e = _make.of_none("e")
abs = _make.of_one("abs")
negative = negate = _make.of_one("negative")
positive = _make.of_one("positive")
ceil = _make.of_one("ceil")
ceiling = _make.of_one("ceiling")
floor = _make.of_one("floor")
rint = _make.of_one("rint")
sign = _make.of_one("sign")
signum = _make.of_one("signum")
sqrt = _make.of_one("sqrt")
cbrt = _make.of_one("cbrt")
exp = _make.of_one("exp")
expm1 = _make.of_one("expm1")
ln = _make.of_one("ln")
log2 = _make.of_one("log2")
log10 = _make.of_one("log10")
log1p = _make.of_one("log1p")
factorial = _make.of_one("factorial")
sin = _make.of_one("sin")
cos = _make.of_one("cos")
tan = _make.of_one("tan")
cot = _make.of_one("cot")
asin = _make.of_one("asin")
acos = _make.of_one("acos")
atan = _make.of_one("atan")
sinh = _make.of_one("sinh")
cosh = _make.of_one("cosh")
tanh = _make.of_one("tanh")
asinh = _make.of_one("asinh")
acosh = _make.of_one("acosh")
atanh = _make.of_one("atanh")
degrees = _make.of_one("degrees")
radians = _make.of_one("radians")
bit_count = _make.of_one("bit_count")
pow = power = _make.of_two("power")
pmod = _make.of_two("pmod")
hypot = _make.of_two("hypot")
atan2 = _make.of_two("atan2")
try_add = _make.of_two("try_add")
try_subtract = _make.of_two("try_subtract")
try_multiply = _make.of_two("try_multiply")
try_divide = _make.of_two("try_divide")
try_mod = _make.of_two("try_mod")
shiftleft = _make.of_two("shiftleft")
shiftright = _make.of_two("shiftright")
shiftrightunsigned = _make.of_two("shiftrightunsigned")


def round(col: ColumnOrName, scale: int | Column = 0) -> Column:
    """Rounds to `scale` places, and halves away from zero."""
    return call("round", as_column(col), scale)


def bround(col: ColumnOrName, scale: int | Column = 0) -> Column:
    """Rounds to `scale` places, and halves to the even neighbour."""
    return call("bround", as_column(col), scale)


def log(arg1: ColumnOrName | float, arg2: ColumnOrName | None = None) -> Column:
    """`log(x)` is the natural logarithm, and `log(base, x)` is any other."""
    return (
        call("ln", _make.argument(arg1))
        if arg2 is None
        else call("log", _make.argument(arg1), as_column(arg2))
    )


def bitwise_not(col: ColumnOrName) -> Column:
    """Flips each bit."""
    return Column(f"~ {as_column(col)._operand}", "other")
