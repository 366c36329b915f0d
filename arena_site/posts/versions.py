"""What a page showed, carried by its forms and compared with the present when one is posted."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any, NamedTuple

from django import forms, template
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.template.defaulttags import CsrfTokenNode
from django.utils.crypto import salted_hmac
from django.utils.html import format_html
from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext as _

SEEN = "_seen"
SHOWING = "arena.showing"
MOST_LISTED = 8

register = template.Library()


class Shown(NamedTuple):
    """One value on a page. A refusal gives its label and text, unless it has no label."""

    label: object
    text: object
    # What must not have changed, if that is more than the text says.
    state: object = None
    # What its input sends if it is left alone, by the input's name.
    inputs: Mapping[str, list[str]] = {}


def version_of(*values: object) -> str:
    """Keyed, so that it gives away nothing that the page does not show."""
    return salted_hmac("arena.version", ascii(values), algorithm="sha256").hexdigest()[:12]


def check_seen(
    request: HttpRequest, present: Mapping[str, Shown], *, path: str = "", in_part: bool = False
) -> ValidationError | None:
    """The refusal, if this is a post from a page that showed something else. Call it on GET too.

    `path` is that page's, if it posts elsewhere. With `in_part`, it may have shown more besides.
    """
    versions = {name: _version(name, shown) for name, shown in present.items()}
    page = version_of(path or request.path)
    request.META[SHOWING] = " ".join([page, *versions.values()])
    posted_page, *posted = request.POST.get(SEEN, "").split(" ")
    seen, now = set(posted), set(versions.values())
    if posted_page != page or (seen >= now if in_part else seen == now):
        return None
    changed = {name: shown for name, shown in present.items() if versions[name] not in seen}
    # Saving again must not put back an old value that nobody chose.
    request.POST = data = request.POST.copy()  # type: ignore[assignment]
    for name, shown in changed.items():
        sent = {key: _normal(data.getlist(key)) for key in shown.inputs}
        if _version(name, shown._replace(inputs=sent)) in seen:
            for key, values in shown.inputs.items():
                data.setlist(key, values)
    return _refusal(changed.values())


def _version(name: str, shown: Shown) -> str:
    if shown.inputs:
        return version_of(name, [_normal(values) for values in shown.inputs.values()])
    return version_of(name, str(shown.text) if shown.state is None else shown.state)


def _normal(values: list[str]) -> list[str]:
    return sorted(value.replace("\r\n", "\n").strip() for value in values if value)


def _refusal(changed: Iterable[Shown]) -> ValidationError:
    lines = [
        _("%(label)s is now “%(text)s”.") % {"label": capfirst(str(shown.label)), "text": text}
        if (text := Truncator(str(shown.text)).chars(200))
        else _("%s is now empty.") % capfirst(str(shown.label))
        for shown in changed
        if shown.label
    ]
    return ValidationError(
        [
            _("This was changed while you had the page open, so nothing was done."),
            *lines[:MOST_LISTED],
            _("Check it, and send it again if you still mean to."),
        ]
    )


def shown_in(*unbound: forms.BaseForm) -> dict[str, Shown]:
    """The stored values that these forms open with."""
    return {
        box.html_name: _shown(box)
        for form in unbound
        for box in form
        if not (box.field.disabled or box.field.widget.needs_multipart_form)
    }


def _shown(box: forms.BoundField) -> Shown:
    name, value = box.html_name, box.value()
    widget: Any = getattr(box.field.widget, "widget", box.field.widget)  # the admin wraps some
    label = "" if box.is_hidden else box.label
    if isinstance(widget, forms.CheckboxInput):
        return Shown(label, _("yes") if value else _("no"), inputs={name: ["on"] if value else []})
    if hasattr(widget, "inputs_for"):
        return Shown(label, value or "", inputs=widget.inputs_for(name, value))
    if isinstance(widget, forms.MultiWidget):
        parts = widget.get_context(name, value, {})["widget"]["subwidgets"]
        inputs = {part["name"]: _listed(part["value"]) for part in parts}
        return Shown(label, ", ".join(filter(None, chain(*inputs.values()))), inputs=inputs)
    sent = widget.format_value(value)
    text = _Choices(box.field, sent) if isinstance(sent, list) else sent or ""
    return Shown(label, text, inputs={name: _listed(sent)})


def _listed(sent: list[str] | str | None) -> list[str]:
    return sent if isinstance(sent, list) else [sent or ""]


class _Choices(NamedTuple):
    """The labels of what is chosen. Only a refusal needs them, so only it looks them up."""

    field: Any
    chosen: list[str]

    def __str__(self) -> str:
        if isinstance(self.field, forms.ModelChoiceField):
            rows = self.field.queryset.filter(pk__in=filter(None, self.chosen))  # type: ignore[union-attr]
            return ", ".join(map(str, rows))
        labels = {str(key): label for key, label in getattr(self.field, "choices", [])}
        return ", ".join(str(labels.get(key, key)) for key in self.chosen)


@register.simple_tag(takes_context=True)
def csrf_token(context: template.Context) -> str:
    """Takes the place of Django's tag, so that no form can leave out what its page showed."""
    token = CsrfTokenNode().render(context)
    request = context.get("request")
    if not (request and SHOWING in request.META):
        return token
    seen = format_html('<input type="hidden" name="{}" value="{}">', SEEN, request.META[SHOWING])
    return token + seen
