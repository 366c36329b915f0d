from typing import Any

from django import template
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from arena_site.admin.links import first_steps, home_links, may_see, things_to_do
from arena_site.admin.match_summaries import one_line_summaries
from arena_site.backups.daily import backup_status
from contests.models import Category, Match

register = template.Library()
LATEST_SHOWN = 5
# By what they are for, which is not the app that they happen to be in.
SECTIONS = [
    (_("Results"), "Match Report Player Contest Import Revision Merge"),
    (_("Ratings"), "Category StartingRating Backtest Flag"),
    (_("Site"), "Site Receiver ViewLink Invitation JoinRequest User Group Token AllowedOrigin Job"),
]


@register.simple_tag
def admin_home(request: HttpRequest, app_list: list[dict[str, Any]]) -> dict[str, Any]:
    latest = list(Match.objects.order_by("-pk").prefetch_related("category")[:LATEST_SHOWN])
    shown = latest if may_see(request, "match") else []
    lines = one_line_summaries(shown)
    return {
        "has_categories": Category.objects.exists(),
        "first_steps": [] if latest else list(first_steps(request)),
        "to_do": list(things_to_do(request)),
        "links": list(home_links(request)),
        "latest": [(match, lines[match.pk]) for match in shown],
        "backups": backup_status() if getattr(request.user, "is_superuser", False) else None,
        "sections": _sections([model for app in app_list for model in app["models"]]),
    }


def _sections(models: list[dict[str, Any]]) -> list[tuple[Any, list[dict[str, Any]]]]:
    listed = {model["object_name"]: model for model in models if model["admin_url"]}
    sections = [
        (title, [listed.pop(name) for name in names.split() if name in listed])
        for title, names in SECTIONS
    ]
    sections.append((_("More"), list(listed.values())))
    return [(title, members) for title, members in sections if members]
