"""The code that people copy into another site."""

from collections.abc import Mapping
from typing import Any

from django.utils.html import format_html
from django.utils.translation import gettext as _

from arena_site.pages.query_params import query_string
from arena_site.sharing.targets import Target

USUAL_ROWS, MOST_ROWS = 10, 100
# In pixels, as screen.css lays an embed out.
ROW_HEIGHT, FRAME_HEIGHT, TALLEST = 40, 130, 1000


def address_of(target: Target, options: Mapping[str, Any]) -> str:
    changed = {name: value for name, value in options.items() if value != USUAL_ROWS}
    return target.path + query_string(**changed)


def snippets(site_url: str, target: Target, options: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Each with its label. They are plain text, which a template escapes."""
    address = site_url + address_of(target, options)
    found = []
    if target.kind == "badge" and target.subject:
        page = site_url + target.subject.get_absolute_url()
        markup = '<a href="{}"><img src="{}" alt="{}" width="360" height="72"></a>'
        found = [
            (_("HTML"), format_html(markup, page, address, target.label)),
            (_("Markdown"), f"[![{_('Rating')}]({address})]({page})"),
        ]
    elif target.kind != "tv":
        height = min(TALLEST, FRAME_HEIGHT + ROW_HEIGHT * options.get("rows", USUAL_ROWS))
        markup = '<iframe src="{}" title="{}" width="100%" height="{}" frameborder="0"></iframe>'
        found = [(_("HTML"), format_html(markup, address, target.label, height))]
    # Adding a plain string to a safe one makes it plain again.
    return [(label, code + "") for label, code in [*found, (_("Address"), address)]]
