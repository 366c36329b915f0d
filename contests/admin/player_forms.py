from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from contests import names
from contests.models import Player
from contests.models.aliases import Alias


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


class PlayerForm(forms.ModelForm[Player]):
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
        if not name or external_id or names.name_key(name) == self.instance.name_key:
            return
        if Player.objects.filter(name_key=names.name_key(name)).exists():
            problem = _(
                "Another player has this name. If they are two people, give this one an external "
                "id. If they are one, use the player who is there, or merge the two."
            )
            self.add_error("name", problem)
