"""The page that anonymises a player."""

from collections.abc import Sequence
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext

from arena_site.admin.base import admin_page
from arena_site.posts.versions import Shown, check_seen
from contests.models import Player
from contests.players.anonymising import Anonymising, Login, carry_out
from contests.players.stored_mentions import Text

# Each box is a field of the form, and a request holds only so many. The rest share a box.
MOST_BOXES = 1000


def anonymise_view(
    model_admin: admin.ModelAdmin[Player], request: HttpRequest, pk: int
) -> HttpResponse:
    if not request.user.has_perm("contests.anonymise_player"):
        raise PermissionDenied
    player = get_object_or_404(Player.objects, pk=pk)
    plan, answers = Anonymising(player), _answers(request)
    keys = [choice.key for choice in plan.choices]
    shown = {
        "names": Shown(gettext("The name"), player, state=[plan.names, plan.external_ids]),
        "linked": Shown(gettext("Their login"), ", ".join(map(str, plan.linked))),
        "choices": Shown(gettext("The number of mentions"), len(keys), state=sorted(keys)),
    }
    stale = check_seen(request, shown)
    if request.method == "POST":
        try:
            if stale:
                raise stale
            done = gettext("The player is now %s.") % carry_out(plan, answers)
        except ValidationError as error:
            model_admin.message_user(request, " ".join(error.messages), messages.ERROR)
        else:
            model_admin.message_user(request, done, messages.SUCCESS)
            return redirect("admin:contests_player_change", pk)
    return admin_page(
        model_admin,
        request,
        "player/anonymise.html",
        title=gettext("Anonymise %s") % player,
        plan=plan,
        listed=" ".join(keys),
        logins=_boxes(plan.logins, answers),
        sure=_boxes([text for text in plan.texts if text.sure], answers),
        unsure=_boxes([text for text in plan.texts if not text.sure], answers),
    )


def _answers(request: HttpRequest) -> dict[str, bool]:
    ticked = set(" ".join(request.POST.getlist("change")).split())
    return {key: key in ticked for key in request.POST.get("listed", "").split()}


def _boxes(choices: Sequence[Text | Login], answers: dict[str, bool]) -> list[dict[str, Any]]:
    groups = [[choice] for choice in choices[:MOST_BOXES]] + [list(choices[MOST_BOXES:])]
    return [
        {
            "choices": group,
            "value": " ".join(choice.key for choice in group),
            "ticked": all(answers.get(choice.key, choice.sure) for choice in group),
        }
        for group in groups
        if group
    ]
