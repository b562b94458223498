"""Amounts are stored as whole minor units, such as cents. Rates may be finer."""

from decimal import Decimal

from babel.numbers import format_currency, get_currency_precision


def minor_units(amount: Decimal, currency: str) -> Decimal:
    return amount.scaleb(get_currency_precision(currency))


def major_units(minor: int, currency: str) -> Decimal:
    return Decimal(minor).scaleb(-get_currency_precision(currency))


def format_money(amount: Decimal | int, currency: str) -> str:
    """Keeps every digit of a rate such as $0.125."""
    return format_currency(amount, currency, locale="en", decimal_quantization=False)


def format_minor(minor: int, currency: str) -> str:
    return format_money(major_units(minor, currency), currency)
