"""What can be done to many matches at once. Each action is one write, and so one replay."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.core.exceptions import ValidationError
from django.db.models import ProtectedError, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from arena_site.admin.links import may
from arena_site.admin.match_summaries import one_line_summaries
from arena_site.admin.replay_reports import note_edited
from arena_site.posts.versions import SEEN
from contests.models import Category, Match, Revision
from contests.running.recording import Remedy, ResultsDependOnIt, checking_brackets

# Everyone else waits for the write lock meanwhile.
MOST_AT_ONCE = 10_000
MOST_LISTED = 20


class MoveForm(forms.Form):
    destination = forms.ModelChoiceField(Category.objects.all(), label=_("Move to"))


def _chosen(request: HttpRequest, matches: QuerySet[Match]) -> QuerySet[Match]:
    ids = list(matches.order_by().values_list("pk", flat=True)[: MOST_AT_ONCE + 1])
    if len(ids) > MOST_AT_ONCE:
        message = gettext("An action takes at most %d matches. Narrow the list by date first.")
        raise ValidationError(message % MOST_AT_ONCE)
    note_edited(request, ids)
    return Match.objects.filter(pk__in=ids)


def _ids(matches: QuerySet[Match]) -> list[int]:
    return list(matches.values_list("pk", flat=True))


def _is_confirmed(request: HttpRequest, chosen: QuerySet[Match]) -> bool:
    """A whole list may have grown since the question was put, and then it is put again."""
    count = str(chosen.count())
    return "post" in request.POST and request.POST.get("count", count) == count


def _back_to_match(request: HttpRequest, matches: QuerySet[Match]) -> HttpResponse | None:
    match = matches.first() if "from_match_page" in request.POST else None
    return redirect("admin:contests_match_change", match.pk) if match else None


@admin.action(description=_("Void"), permissions=["change"])
def void(model_admin: Any, request: HttpRequest, matches: QuerySet[Match]) -> HttpResponse | None:
    chosen = _chosen(request, matches).exclude(status=Match.Status.VOID)
    with checking_later_results(request, _ids(chosen)):
        count = chosen.update(status=Match.Status.VOID)
    messages.success(request, ngettext("Voided %d match.", "Voided %d matches.", count) % count)
    return _back_to_match(request, matches)


@admin.action(description=_("Unvoid"), permissions=["change"])
def unvoid(model_admin: Any, request: HttpRequest, matches: QuerySet[Match]) -> HttpResponse | None:
    chosen = _chosen(request, matches).filter(status=Match.Status.VOID)
    earlier = _statuses_before_voiding(chosen)
    count = len(earlier)
    with checking_later_results(request, list(earlier)):
        for status in set(earlier.values()):
            ids = [pk for pk in earlier if earlier[pk] == status]
            Match.objects.filter(pk__in=ids).update(status=status)
    messages.success(request, ngettext("Unvoided %d match.", "Unvoided %d matches.", count) % count)
    return _back_to_match(request, matches)


def _statuses_before_voiding(void_matches: QuerySet[Match]) -> dict[int, str]:
    """From the audit trail, since a forfeit must not come back as a rated match."""
    played: str = Match.Status.PLAYED
    statuses = dict.fromkeys(void_matches.values_list("pk", flat=True), played)
    trail = Revision.objects.filter(match_id__in=statuses).order_by("pk")
    for pk, status in trail.values_list("match_id", "before__status"):
        if pk and status and status != Match.Status.VOID:
            statuses[pk] = status
    return statuses


@admin.action(description=_("Move to another category…"), permissions=["change"])
def move(model_admin: Any, request: HttpRequest, matches: QuerySet[Match]) -> HttpResponse | None:
    chosen = _chosen(request, matches)
    form = MoveForm(request.POST if _is_confirmed(request, chosen) else None, label_suffix="")
    if not form.is_valid():
        count = chosen.count()
        title = ngettext("Move %d match", "Move %d matches", count) % count
        return _confirmation(model_admin, request, chosen, title, form)
    category = form.cleaned_data["destination"]
    count = chosen.exclude(category=category).update(category=category)
    done = ngettext("Moved %(count)d match to %(to)s.", "Moved %(count)d matches to %(to)s.", count)
    messages.success(request, done % {"count": count, "to": category})
    return None


# Takes the place of Django's own, which would list and log every participant.
@admin.action(description=_("Delete…"), permissions=["delete"])
def delete_selected(
    model_admin: Any, request: HttpRequest, matches: QuerySet[Match]
) -> HttpResponse | None:
    chosen = _chosen(request, matches)
    count = chosen.count()
    if not _is_confirmed(request, chosen):
        title = ngettext("Delete %d match", "Delete %d matches", count) % count
        return _confirmation(model_admin, request, chosen, title, None)
    delete_matches(request, chosen)
    messages.success(request, ngettext("Deleted %d match.", "Deleted %d matches.", count) % count)
    return None


def delete_matches(request: HttpRequest, matches: QuerySet[Match]) -> None:
    try:
        with checking_later_results(request, _ids(matches)):
            matches.delete()
    except ProtectedError as error:
        message = gettext("The match of “%s” cannot be deleted while that stands. Void it instead.")
        raise ValidationError(message % next(iter(error.protected_objects))) from None


def _confirmation(
    model_admin: Any, request: HttpRequest, chosen: QuerySet[Match], title: str, form: Any
) -> HttpResponse:
    listed = list(chosen.order_by("-played_at", "-pk")[:MOST_LISTED])
    lines, count = one_line_summaries(listed), chosen.count()
    carried = ("action", "select_across", ACTION_CHECKBOX_NAME)
    context = {
        **model_admin.admin_site.each_context(request),
        "title": title,
        "opts": model_admin.opts,
        "form": form,
        "listed": [(match, lines[match.pk]) for match in listed],
        "count": count,
        "unlisted": count - len(listed),
        "carried": [(name, value) for name in carried for value in request.POST.getlist(name)],
    }
    return render(request, "admin/contests/match/confirm.html", context)


class Unanswered(Exception):
    """No ValidationError, so that it undoes the whole write on its way out of the view."""

    def __init__(self, question: ResultsDependOnIt) -> None:
        self.question = question


@contextmanager
def checking_later_results(request: HttpRequest, match_ids: Collection[int]) -> Iterator[None]:
    answer = request.POST.get("remedy") if may(request, "change_match") else None
    try:
        with checking_brackets(match_ids, Remedy.named(answer)):
            yield
    except ResultsDependOnIt as question:
        raise Unanswered(question) from None


def respond_or_ask(
    view: Callable[..., HttpResponse], request: HttpRequest, *args: object
) -> HttpResponse:
    """The view's response, or the question. Each answer posts the same form again."""
    try:
        return view(request, *args)
    except Unanswered as unanswered:
        context = {
            **admin.site.each_context(request),
            "title": gettext("Later results depend on this"),
            "opts": Match._meta,
            "question": unanswered.question,
            "carried": [
                (name, value)
                for name, values in request.POST.lists()
                if name not in ("csrfmiddlewaretoken", SEEN, "remedy")
                for value in values
            ],
        }
        return render(request, "admin/contests/match/dependents.html", context)
