"""Adding entrants: by a tap on the category's regulars, or by typing or pasting names."""

from collections import Counter

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from rapidfuzz import fuzz, process

from contests.events.roster import enter_players, enter_team
from contests.models import Participant, Player
from contests.models.events import Contest
from contests.names import clean_name, search_key
from contests.players.roll import Roll, find_or_create_players

RECENT_MATCHES = 300
REGULARS = 40
MOST_NAMES = 2000
HINTS = 20


def regulars(contest: Contest) -> list[Player]:
    """Who has played most in the category lately or, in a new one, the newest players."""
    recent = contest.category.matches.order_by("-played_at").values_list("pk", flat=True)
    played = Participant.objects.filter(match__in=list(recent[:RECENT_MATCHES]))
    keenest = Counter(played.values_list("player_id", flat=True)[:5000]).most_common(REGULARS)
    free = Player.objects.exclude(memberships__contest=contest)
    players = free.filter(pk__in=dict(keenest)) if keenest else free.order_by("-pk")[:REGULARS]
    return sorted(players, key=lambda player: player.search_key)


class EntryForm(forms.Form):
    names = forms.CharField(
        label=_("Names, one on each line"),
        required=False,
        widget=forms.Textarea({"rows": 3, "autocapitalize": "words", "spellcheck": "false"}),
    )
    as_team = forms.BooleanField(label=_("They are one team"), required=False)
    team = forms.CharField(label=_("Team name, if it has one"), required=False, max_length=200)
    # The strangers whom the organiser has been asked about, and has agreed to create.
    agreed = forms.CharField(required=False)

    def __init__(self, data: QueryDict | None = None, *, may_create: bool = False) -> None:
        super().__init__(data)
        self.may_create = may_create
        self.strangers: list[tuple[str, str]] = []  # each with the likeliest known name

    def clean_names(self) -> list[tuple[str, str]]:
        """Each name with its external id, which may follow it as "Ada Ng #1042"."""
        lines = list(filter(None, map(clean_name, self.cleaned_data["names"].splitlines())))
        if len(lines) > MOST_NAMES:
            raise ValidationError(gettext("Add at most %d names at a time.") % MOST_NAMES)
        mentions = [(name, id_) for name, _mark, id_ in (line.partition(" #") for line in lines)]
        roll = Roll(mentions)
        for mention in mentions:
            roll.number(*mention)
        unknown = [newcomer.name for newcomer in roll.newcomers]
        if unknown and not self.may_create:
            message = gettext("These are not players yet, and you may not add players: %s.")
            raise ValidationError(message % ", ".join(unknown))
        # A typo would otherwise quietly become a second player.
        if set(unknown) - set(self.data.get("agreed", "").splitlines()):
            self.strangers = _with_likely_names(unknown)
            raise ValidationError(gettext("Check the spelling of the new names below."))
        return mentions

    def save(self, contest: Contest, ticked: list[int]) -> None:
        data = self.cleaned_data
        chosen = Player.objects.filter(pk__in=ticked).order_by("search_key")
        players = [*chosen, *find_or_create_players(data["names"])]
        if not players:
            raise ValidationError(gettext("Choose or type at least one name."))
        if data["as_team"] or data["team"]:
            enter_team(contest, players, clean_name(data["team"]))
        else:
            enter_players(contest, players)


def _with_likely_names(unknown: list[str]) -> list[tuple[str, str]]:
    known = dict(Player.objects.values_list("name", "search_key"))
    likely = {
        name: process.extractOne(search_key(name), known, scorer=fuzz.WRatio, score_cutoff=85)
        for name in unknown[:HINTS]
    }
    return [(name, found[2] if (found := likely.get(name)) else "") for name in unknown]
