"""Amounts are stored as whole minor units, such as cents, beside the exponent that says how small those are."""

from decimal import Decimal

from babel.numbers import format_currency, is_currency

# Juryroom keeps its own list, because Babel's changes between versions and a protocol's hash covers its decimals.
UNUSUAL_EXPONENTS = {
    0: "ADP AFN ALL BIF BYR CLP COP DJF ESP GNF HUF IDR IQD IRR ISK ITL JPY KMF KPW KRW LAK LBP LUF MGA MGF MMK MRO "
    "PYG RWF SLL SOS STD SYP TMM TRL UGX UYI VND VUV XAF XOF XPF YER ZMK ZWD",
    3: "BHD JOD KWD LYD OMR TND",
    4: "CLF UYW",
}
EXPONENTS = {code: exponent for exponent, codes in UNUSUAL_EXPONENTS.items() for code in codes.split()}
# A stored protocol may name these, and only some versions of Babel know them.
RARE_CODES = ("CNX", "XAD")


def is_currency_code(code: str) -> bool:
    return code in RARE_CODES or is_currency(code)


def usual_exponent(currency: str) -> int:
    """Returns the decimals for a currency that has no stored amounts yet. Never read a stored amount with it."""
    return EXPONENTS.get(currency, 2)


def major_units(minor: int, exponent: int) -> Decimal:
    return Decimal(minor).scaleb(-exponent)


def format_money(amount: Decimal | int, currency: str) -> str:
    """Keeps every digit of a rate such as $0.125."""
    return format_currency(amount, currency, locale="en", decimal_quantization=False)
