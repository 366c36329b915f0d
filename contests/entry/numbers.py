from typing import Any

from django import forms


def plain_number(value: float | None) -> str:
    """11, not 11.0, and with every digit that is stored."""
    return "" if value is None else repr(value).removesuffix(".0")


class PlainNumberInput(forms.NumberInput):
    def format_value(self, value: Any) -> str | None:
        return plain_number(value) if isinstance(value, float) else super().format_value(value)
