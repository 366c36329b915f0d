"""Players and their aliases."""

import re
from functools import partial
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.db.models import Count, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from arena_site.admin.anonymising import anonymise_view
from arena_site.admin.base import WritingAdmin
from arena_site.members.details import DetailsForm
from contests import names
from contests.models import Alias, Participant, Player
from contests.models.players import MERGE_PERMISSION
from contests.players.facts import check_fide_id_is_free
from ratings.queries.affiliations import face_of


def _visible_name(name: str) -> str:
    if not names.name_key(name):
        raise ValidationError(_("A name needs at least one visible character."))
    return names.clean_name(name)


class AliasForm(forms.ModelForm[Alias]):
    def clean_name(self) -> str:
        name = _visible_name(self.cleaned_data["name"])
        bearers = Player.objects.filter(name_key=names.name_key(name))
        if "name" in self.changed_data and bearers.exclude(pk=self.instance.player_id).exists():
            raise ValidationError(_("Another player has this name. If they are one, merge them."))
        return name


class AliasInline(admin.TabularInline[Alias, Player]):
    """Aliases are part of the player, so they go by the player's permissions."""

    model = Alias
    form = AliasForm
    extra = 0
    verbose_name_plural = _("Aliases: other names that imports and the API may use")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Alias]:
        return Alias.objects.filter(kind=Alias.Kind.NAME).order_by("pk")

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("contests.change_player")

    has_add_permission = has_delete_permission = has_change_permission


class PlayerForm(DetailsForm):
    def clean_fide_id(self) -> int | None:
        fide_id: int | None = self.cleaned_data["fide_id"]
        if "fide_id" in self.changed_data:
            check_fide_id_is_free(fide_id, self.instance.pk)
        return fide_id

    def clean_name(self) -> str:
        return _visible_name(self.cleaned_data["name"])

    def clean_external_id(self) -> str | None:
        external_id = names.clean_name(self.cleaned_data["external_id"] or "")
        # Django's own check would miss the players that the usual manager hides.
        others = Player.everything.exclude(pk=self.instance.pk)
        if holder := others.filter(external_id=external_id).first():
            raise ValidationError(_("This id belongs to %s.") % (holder.merged_into or holder).name)
        return external_id or None

    def clean(self) -> None:
        super().clean()
        name, external_id = self.cleaned_data.get("name"), self.cleaned_data.get("external_id")
        key = names.name_key(name or "")
        if not key or external_id or key == self.instance.name_key:
            return
        if Player.objects.filter(name_key=key).exists():
            problem = _(
                "Another player has this name. If they are two people, give this one an external "
                "id. If they are one, use the player who is there, or merge the two."
            )
            self.add_error("name", problem)
        elif alias := Alias.objects.filter(key=key).exclude(player=self.instance.pk).first():
            problem = _(
                "This is another name of %s. If they are two people, give this one an external id, "
                "or remove that alias."
            )
            self.add_error("name", problem % alias.player)


@admin.register(Player)
class PlayerAdmin(WritingAdmin[Player]):
    form = PlayerForm
    readonly_fields = ["current_picture"]
    list_display = ["name", "external_id", "matches", "organisation", "barred_note"]
    list_filter = ["barred"]
    ordering = ["search_key", "id"]
    search_fields = ["search_key"]
    actions = ["merge_selected"]
    change_form_template = "admin/contests/player/edit.html"

    def get_urls(self) -> list[URLPattern]:
        anonymise = self.admin_site.admin_view(partial(anonymise_view, self))
        return [
            path("<int:pk>/anonymise/", anonymise, name="contests_player_anonymise"),
            *super().get_urls(),
        ]

    def get_fieldsets(self, request: HttpRequest, obj: Player | None = None) -> Any:
        """Scorekeepers may view players in order to choose them, and need no birth dates."""
        public = ["country", "organisation", "current_picture"]
        fide = ["fide_id", "fide_rating", "title", "federation"]
        if obj is None or self.has_change_permission(request):
            public += ["new_picture", "remove_picture"] if obj else ["new_picture"]
            fide += ["birth_date", "sex"]
        return [
            (None, {"fields": ["name", "external_id", "barred"]}),
            (_("Shown beside the name"), {"fields": public}),
            (_("For FIDE reports"), {"fields": fide}),
        ]

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Django would filter the list by any column that an address names."""
        is_private = lookup.partition("__")[0] in ("birth_date", "sex")
        return not is_private and super().lookup_allowed(lookup, value, request)

    def save_model(self, request: HttpRequest, obj: Player, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        form.save_picture()

    @admin.display(description=_("picture"))
    def current_picture(self, player: Player) -> str:
        if address := player.pk and face_of(player.pk).picture:
            return format_html('<img src="{}" alt="{}" height="96">', address, player.name)
        return self.get_empty_value_display()

    def get_inlines(self, request: HttpRequest, obj: Player | None) -> list[Any]:
        return [AliasInline] if obj else []

    def get_queryset(self, request: HttpRequest) -> QuerySet[Player]:
        players = super().get_queryset(request)
        view = request.resolver_match
        if not view or view.url_name != "contests_player_changelist":
            return players
        own = Participant.objects.filter(player=OuterRef("pk")).values("player")
        return players.annotate(played=Coalesce(own.annotate(count=Count("*")).values("count"), 0))

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Player], search_term: str
    ) -> tuple[QuerySet[Player], bool]:
        words = names.search_key(search_term).split()[:10]
        if not words:
            return queryset, False
        aliases = Alias.objects.filter(key=names.name_key(search_term))
        found = Q(*(Q(search_key__contains=word) for word in words))
        if re.fullmatch("[0-9]{1,11}", words[0]):
            found |= Q(fide_id=words[0])
        found |= Q(external_id=names.clean_name(search_term)) | Q(pk__in=aliases.values("player"))
        return queryset.filter(found), False

    @admin.display(description=_("matches"), ordering="played")
    def matches(self, player: Player) -> int:
        return getattr(player, "played", 0)

    @admin.display(description=_("barred"), ordering="barred")
    def barred_note(self, player: Player) -> str:
        return gettext("Barred") if player.barred else ""

    def has_merge_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(MERGE_PERMISSION)

    @admin.action(description=_("Merge the two selected players…"), permissions=["merge"])
    def merge_selected(
        self, request: HttpRequest, players: QuerySet[Player]
    ) -> HttpResponse | None:
        ids = list(players.values_list("pk", flat=True)[:3])
        if len(ids) > 2:
            self.message_user(request, gettext("Merge two players at a time."), messages.ERROR)
            return None
        query = urlencode({"player": ids}, doseq=True)
        return redirect(f"{reverse('admin:contests_player_merge')}?{query}")
