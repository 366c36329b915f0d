"""Form fields for a player's name and for a plain number."""

from collections.abc import Mapping
from typing import Any, Final, Literal, NamedTuple

from django import forms
from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator, ProhibitNullCharactersValidator
from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from contests.models import Player
from contests.models.matches import GUEST_NAME
from contests.names import MAX_NAME_LENGTH, clean_name, name_key
from contests.players.resolver import find_player
from contests.players.search import labels, suggest_players

NEW = "new"
GUEST: Final = "guest"
MOST_NAMESAKES = 50


def plain_number(value: float | None) -> str:
    """11, not 11.0, and with every digit that is stored."""
    return "" if value is None else repr(value).removesuffix(".0")


class PlainNumberInput(forms.NumberInput):
    def format_value(self, value: Any) -> str | None:
        return plain_number(value) if isinstance(value, float) else super().format_value(value)


class Choice(NamedTuple):
    name: str
    # Says who is meant. It repeats the text it answers, so that it lapses if the text is edited.
    pick: str
    label: str


def player_choices(players: list[Player], text: str | None = None) -> list[Choice]:
    return [
        Choice(player.name, f"{player.pk}:{text or player.name}", label)
        for player, label in zip(players, labels(players), strict=True)
    ]


def new_player_choice(text: str) -> Choice:
    return Choice(text, f"{NEW}:{text}", _("Add “%s” as a new player") % text)


def guest_choice(text: str = "") -> Choice:
    """With `text`, it answers a name that is left standing in its box."""
    name = text or str(GUEST_NAME)
    return Choice(name, f"{GUEST}:{name}", _("A guest, with no name or rating kept"))


class Typed(NamedTuple):
    text: str = ""
    pick: str = ""

    @classmethod
    def of(cls, player: Player) -> "Typed":
        return cls(player.name, f"{player.pk}:{player.name}")

    @classmethod
    def guest(cls) -> "Typed":
        return cls(*guest_choice()[:2])

    @classmethod
    def read(cls, data: Mapping[str, Any], name: str) -> "Typed":
        return cls(data.get(name, "").strip(), data.get(f"{name}_pick", ""))

    def __str__(self) -> str:
        return self.text

    @property
    def picked(self) -> str:
        who, _colon, answered = self.pick.partition(":")
        return who if clean_name(answered) == clean_name(self.text) else ""


class PlayerBox(forms.TextInput):
    def __init__(self) -> None:
        super().__init__()
        self.choices: list[Choice] = []
        self.offers_new = self.offers_guest = False

    class Media:
        js = ["arena/admin/player-box.js"]

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> Typed:
        return Typed.read(data, name)

    def inputs_for(self, name: str, typed: Typed | None) -> dict[str, list[str]]:
        text, pick = typed or Typed()
        return {name: [text], f"{name}_pick": [pick]}

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        typed = value or Typed()
        plain = {"autocomplete": "off", "autocapitalize": "words", "spellcheck": "false"}
        box = super().render(name, typed.text, {**plain, "dir": "auto", **(attrs or {})}, renderer)
        context = {"box": box, "name": name, "typed": typed, "widget": self}
        return mark_safe(render_to_string("admin/parts/player_box.html", context))


class UnknownPlayer(ValidationError):
    pass


class PlayerField(forms.Field):
    """Cleans to a player, who is unsaved if the user has said that they are new."""

    widget = PlayerBox

    def __init__(self, *, may_add: bool = False, **options: Any) -> None:
        super().__init__(**options)
        self.may_add = self.widget.offers_new = may_add

    def to_python(self, typed: Typed | None) -> Player | None:
        text = clean_name(typed.text) if typed else ""
        if not typed or not text:
            return None
        MaxLengthValidator(MAX_NAME_LENGTH)(text)
        ProhibitNullCharactersValidator()(typed.text)
        if typed.picked.isdecimal() and len(typed.picked) < 19:
            player = Player.objects.filter(pk=int(typed.picked)).first()
            if player:
                return player
        called = Player.objects.filter(name_key=name_key(text)).order_by("pk")
        namesakes = list(called[:MOST_NAMESAKES])
        if len(namesakes) == 1:
            return namesakes[0]
        if typed.picked == NEW and self.may_add and not namesakes:
            return Player(name=text)
        try:
            player = find_player(text, typed=True)
        except ValidationError:
            players = namesakes or suggest_players(text)
            self.widget.choices = player_choices(players, text)
            message = _("More than one player is called “%s”. Choose which.")
            raise ValidationError(message % text) from None
        if player is None:
            raise self._stranger(text)
        return player

    def has_changed(self, initial: Typed | None, data: Typed | None) -> bool:
        return (initial or Typed()) != data

    def _stranger(self, text: str) -> ValidationError:
        self.widget.choices = player_choices(suggest_players(text), text)
        if self.may_add:
            self.widget.choices.append(new_player_choice(text))
            return UnknownPlayer(_("No player is called “%s”. Choose who is meant.") % text)
        return UnknownPlayer(
            _("No player is called “%s”. An admin can add them under Players.") % text
        )


class MemberField(PlayerField):
    """One place on a side. It cleans to GUEST for a guest."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.widget.offers_guest = True

    def clean(self, typed: Typed | None) -> Player | Literal["guest"] | None:
        if typed and typed.text and typed.picked == GUEST:
            return GUEST
        try:
            player: Player | None = super().clean(typed)
        except UnknownPlayer:
            assert typed
            # A player who is called Guest comes first.
            if name_key(typed.text) in (GUEST, name_key(str(GUEST_NAME))):
                self.widget.choices = []
                return GUEST
            self.widget.choices.append(guest_choice(clean_name(typed.text)))
            raise
        return player
