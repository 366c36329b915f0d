"""Where the admin's main pages lead. Each link is shown only to those who may follow it."""

from collections.abc import Iterator
from typing import NamedTuple

from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from arena_site.admin.organiser.base import first_page
from arena_site.announcements.models import Receiver
from arena_site.templatetags.contest_tags import contest_of
from contests.models import Category, Contest, JoinRequest, Match, Report, Site
from contests.models.contests import State
from ratings.models import Flag

MOST_RUNNING_SHOWN = 5


class Link(NamedTuple):
    label: str
    url: str


def may(request: HttpRequest, permission: str) -> bool:
    return request.user.has_perm(f"contests.{permission}")


def may_see(request: HttpRequest, model: str) -> bool:
    return may(request, f"view_{model}") or may(request, f"change_{model}")


def _admin(label: str, page: str, *args: object, **query: object) -> Link:
    return Link(label, reverse(f"admin:{page}", args=args, query=query))


def first_steps(request: HttpRequest) -> Iterator[Link]:
    if may(request, "add_category"):
        yield _admin(_("Create a category"), "contests_category_add")
    if may(request, "add_import"):
        yield _admin(_("Import a file"), "contests_import_add")
    if may(request, "add_invitation"):
        yield _admin(_("Invite players"), "contests_invitation_add")


def things_to_do(request: HttpRequest) -> Iterator[Link]:
    if may(request, "change_site") and not Site.load().is_set_up:
        yield _admin(_("Set the name, the time zone and who may see the site"), "first_run")
    if may(request, "add_invitation") and (asking := JoinRequest.objects.waiting().count()):
        yield _admin(_("Requests to join: %d") % asking, "contests_joinrequest_changelist")
    if may(request, "change_match") and (
        waiting := sum(report.needs_admin for report in Report.objects.cases().whole())
    ):
        yield _admin(_("Reports: %d to decide") % waiting, "contests_report_changelist")
    if getattr(request.user, "is_superuser", False):
        for receiver in Receiver.objects.exclude(paused=False, failures=0).order_by("name"):
            paused, failing = (
                _("Announcements to %s are paused"),
                _("Announcements to %s are failing"),
            )
            label = (paused if receiver.paused else failing) % receiver
            yield _admin(label, "announcements_receiver_change", receiver.pk)


def home_links(request: HttpRequest) -> Iterator[Link]:
    if may(request, "change_contest"):
        running = Contest.objects.filter(state=State.RUNNING).order_by("-pk")
        for contest in running[:MOST_RUNNING_SHOWN]:
            yield Link(_("Under way: %s") % contest, first_page(contest))
    if request.user.has_perm("ratings.view_flag") and (waiting := Flag.objects.waiting().count()):
        yield _admin(_("Fair play: %d to review") % waiting, "ratings_flag_changelist")
    if may(request, "change_match"):
        yield _admin(_("Correct a result"), "contests_match_changelist")
    if may_see(request, "category"):
        yield _admin(_("All ratings"), "contests_category_overall")
    if may(request, "add_contest"):
        yield _admin(_("New contest"), "contests_contest_add")
    if may(request, "add_invitation"):
        yield _admin(_("Invite players"), "contests_invitation_add")
    yield from _transfers(request)


def match_list_links(request: HttpRequest) -> Iterator[Link]:
    if may(request, "add_match"):
        yield _admin(_("Enter a result"), "contests_match_add")
    yield from _transfers(request)
    if may(request, "view_revision"):
        yield _admin(_("Restore a match"), "contests_revision_changelist")


def _transfers(request: HttpRequest) -> Iterator[Link]:
    if may(request, "add_import"):
        yield _admin(_("Import"), "contests_import_add")
    if may(request, "view_import"):
        yield _admin(_("Export"), "contests_import_export")


def match_links(request: HttpRequest, match: Match) -> Iterator[Link]:
    yield Link(_("Public page"), match.get_absolute_url())
    if may(request, "view_revision"):
        yield _admin(_("History"), "contests_revision_changelist", match_id=match.pk)
    if contest := contest_of(match):
        url = first_page(contest) if may(request, "change_contest") else contest.get_absolute_url()
        yield Link(_("Part of %s") % contest, url)


def category_links(request: HttpRequest, category: Category) -> Iterator[Link]:
    pk = category.pk
    if may(request, "add_match"):
        yield _admin(_("Enter a result"), "contests_match_add", category=pk)
    if may_see(request, "match"):
        yield _admin(_("Matches"), "contests_match_changelist", category=pk)
    yield _admin(_("All ratings"), "contests_category_ratings", pk)
    if may_see(request, "startingrating"):
        page = "contests_startingrating_changelist"
        yield _admin(_("Starting ratings"), page, category__id__exact=pk)
    yield _admin(_("Backtest and tune"), "ratings_backtest_change", pk)
    if may(request, "view_category"):
        yield Link(_("Club night"), reverse("staff-club-night", args=[category.slug]))
    if may(request, "add_import"):
        yield _admin(_("Import results"), "contests_import_add", category=category.name)
        yield _admin(_("Import players"), "contests_import_roster", category=category.name)
    if may(request, "view_import"):
        yield _admin(_("Export results"), "contests_import_download", pk)
    yield Link(_("Public board"), category.get_absolute_url())
