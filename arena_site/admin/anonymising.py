"""The page that anonymises a player."""

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext

from arena_site.admin.base import admin_page
from contests.models import Player
from contests.players.anonymising import Anonymising, anonymise

MOST_REWRITES_SHOWN = 30


def anonymise_view(
    model_admin: admin.ModelAdmin[Player], request: HttpRequest, pk: int
) -> HttpResponse:
    if not request.user.has_perm("contests.anonymise_player"):
        raise PermissionDenied
    player = get_object_or_404(Player.objects, pk=pk)
    if request.method == "POST":
        try:
            done = gettext("The player is now %s.") % anonymise(player)
            model_admin.message_user(request, done, messages.SUCCESS)
        except ValidationError as error:
            model_admin.message_user(request, " ".join(error.messages), messages.ERROR)
        return redirect("admin:contests_player_change", pk)
    plan = Anonymising(player)
    # The admin's log and the trail's copies repeat these, and would only crowd them out.
    texts = {
        (rewrite.old, rewrite.new): None
        for rewrite in plan.rewrites()
        if isinstance(rewrite.old, str) and rewrite.model._meta.app_label != "admin"
    }
    return admin_page(
        model_admin,
        request,
        "player/anonymise.html",
        title=gettext("Anonymise %s") % player,
        plan=plan,
        texts=list(texts)[:MOST_REWRITES_SHOWN],
        more_texts=max(0, len(texts) - MOST_REWRITES_SHOWN),
    )
