"""Form fields for the settings of contest formats, made from their pydantic fields."""

import re
from collections.abc import Mapping
from typing import Any

from django import forms
from django.contrib.admin.widgets import AdminIntegerFieldWidget
from django.core.exceptions import ValidationError
from django.utils.text import capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from contests.formats.base import TIE_BREAK_NAMES, Format

CHOICES = [("", "—"), *((name.value, _(label)) for name, label in TIE_BREAK_NAMES.items())]


class OrderWidget(forms.MultiWidget):
    def __init__(self) -> None:
        labels = (gettext("Tie-break %d") % n for n in range(1, len(CHOICES)))
        super().__init__([forms.Select({"aria-label": label}, CHOICES) for label in labels])

    def decompress(self, value: Any) -> list[str]:
        order = list(value or [])
        return order + [""] * (len(self.widgets) - len(order))


class OrderField(forms.Field):
    """Tie-breaks in order, as a row of selects."""

    widget = OrderWidget

    def to_python(self, value: Any) -> list[str]:
        order = list(dict.fromkeys(filter(None, value or [])))
        if not set(order) <= set(TIE_BREAK_NAMES):
            raise ValidationError(gettext("Choose from the tie-breaks listed."))
        return order


class NumbersField(forms.Field):
    """Numbers on one line: 10 6 4, 10, 6, 4 or 10-6-4."""

    def prepare_value(self, value: Any) -> Any:
        return " ".join(f"{n:.12g}" for n in value) if isinstance(value, list | tuple) else value

    def to_python(self, value: Any) -> list[float]:
        text = (value or "").strip(" ,;")
        words = re.split(r"[,;]?\s+(?:[-–/]\s+)?" if " " in text else r"(?<=\d)[-–,;/]", text)
        if text and not all(re.fullmatch(r"\d{1,7}(\.\d+)?", word) for word in words):
            raise ValidationError(gettext("Write numbers from 0 up, such as 10 6 4 2.5 1."))
        return [float(word) for word in words if word]


def setting_fields(*formats: type[Format]) -> dict[str, forms.Field]:
    """Without those that hold a value for each round, which the round's own page sets."""
    schemas = (item for each in formats for item in each.model_json_schema()["properties"].items())
    return {name: _field(schema) for name, schema in schemas if schema.get("type") != "object"}


def typed_settings(fields: Mapping[str, forms.Field], data: Mapping[str, Any]) -> dict[str, Any]:
    """An empty box stands for the default."""
    return {
        name: each.initial if data[name] is None else data[name] for name, each in fields.items()
    }


def _field(schema: dict[str, Any]) -> forms.Field:
    """The field for a number, a yes or no, a text, a `Literal`, numbers or tie-breaks in order."""
    schema = schema | schema.get("anyOf", [{}])[0]  # which is how `int | None` is described
    options = {
        "label": capfirst(gettext(schema["title"])),
        "help_text": gettext(schema["description"]) if "description" in schema else "",
        "initial": schema["default"],
        "required": False,
    }
    bounds: dict[str, Any] = {
        "min_value": schema.get("minimum"),
        "max_value": schema.get("maximum"),
    }
    match schema:
        case {"enum": values}:
            choices = [(value, gettext(value)) for value in values]
            return forms.ChoiceField(choices=choices, **options)
        case {"type": "integer"}:
            return forms.IntegerField(widget=AdminIntegerFieldWidget, **bounds, **options)
        case {"type": "number"}:
            return forms.FloatField(**bounds, **options)
        case {"items": {"type": "number"}}:
            return NumbersField(**options)
    kinds = {"boolean": forms.BooleanField, "string": forms.CharField, "array": OrderField}
    kind: type[forms.Field] = kinds[schema["type"]]
    return kind(**options)
