"""What PayPal's Payouts upload takes: https://developer.paypal.com/docs/api/reference/currency-codes/."""

from juryroom.core.errors import Conflict
from juryroom.core.messages import Message

MOST_ROWS = 5000
CURRENCIES = (
    *("AUD", "BRL", "CAD", "CHF", "CNY", "CZK", "DKK", "EUR", "GBP", "HKD", "HUF", "ILS", "JPY"),
    *("MXN", "MYR", "NOK", "NZD", "PHP", "PLN", "RUB", "SEK", "SGD", "THB", "TWD", "USD"),
)
WITHOUT_DECIMALS = ("HUF", "JPY", "TWD")


def require_currency(currency: str) -> None:
    if currency not in CURRENCIES:
        raise Conflict(
            Message("PayPal does not pay in {currency}. Pay another way, from payout.csv.", currency=currency)
        )
