"""The entrants page. For a draft it is the whole screen, and ends with the start."""

from collections import Counter
from typing import NamedTuple

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import F, prefetch_related_objects
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from rapidfuzz import fuzz, process

from arena_site.admin.organiser.base import (
    Subject,
    address,
    cleaned,
    entrant_in,
    first_page,
    number_in,
    numbers_in,
    organiser_view,
    refused_row,
    render_page,
)
from arena_site.admin.setting_fields import setting_fields, typed_settings
from arena_site.pages.query_params import paginate
from contests.formats import FORMATS, plans
from contests.formats.base import Format
from contests.models import Bye, Contest, Entrant, Participant, Player
from contests.models.contests import Seeding, State
from contests.names import clean_name, search_key
from contests.players.resolver import PlayerResolver, find_or_create_players
from contests.running import lifecycle
from contests.running.lifecycle import (
    enter_players,
    enter_team,
    grant_bye,
    remove_entrant,
    takes_entries,
)
from contests.running.seeding import LIST_ORDER
from contests.running.sign_up import drop_absent, earlier_teams
from contests.running.tournaments import Lineup, lineups
from contests.running.withdrawals import rejoin, withdraw
from ratings.queries.contest_ratings import public_ratings, seeding_ratings
from ratings.queries.standings import entrants_called

RECENT_MATCHES = 300
REGULARS = 40
MOST_NAMES = 2000
HINTS = 20

LineForm = forms.modelform_factory(Entrant, fields=["place", "solved", "penalty", "points"])
ByeForm = forms.modelform_factory(Bye, fields=["round", "worth"])
SEEDING = forms.ChoiceField(choices=Seeding.choices)
FLAGS = {
    "disqualify": {"disqualified": True},
    "reinstate": {"disqualified": False},
}


def regulars(contest: Contest) -> list[Player]:
    """Who has played most in the category lately or, in a new one, the newest players."""
    recent = contest.category.matches.order_by("-played_at").values_list("pk", flat=True)
    played = Participant.objects.filter(match__in=list(recent[:RECENT_MATCHES]))
    keenest = Counter(
        played.exclude(player=None).values_list("player_id", flat=True)[:5000]
    ).most_common(REGULARS)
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
        resolver = PlayerResolver(mentions, typed=True)
        for mention in mentions:
            resolver.number(*mention)
        unknown = [newcomer.name for newcomer in resolver.newcomers]
        if unknown and not self.may_create:
            message = gettext("These are not players yet, and you may not add players: %s.")
            raise ValidationError(message % ", ".join(unknown))
        # A typo would otherwise quietly become a second player.
        if set(unknown) - set(self.data.get("agreed", "").splitlines()):
            self.strangers = _with_likely_names(unknown)
            raise ValidationError(gettext("Check the spelling of the new names below."))
        return mentions

    def save(self, contest: Contest, ticked: list[int], teams: list[int]) -> None:
        data = self.cleaned_data
        again = Entrant.objects.filter(pk__in=teams).order_by("pk")
        for team in lineups(again):
            enter_team(contest, team.players, team.entrant.team)
        chosen = Player.objects.filter(pk__in=ticked).order_by("search_key")
        players = [*chosen, *find_or_create_players(data["names"], typed=True)]
        if teams and not players:
            return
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


def _subject(contest: Contest, lineup: Lineup) -> Subject:
    entrant = lineup.entrant
    line = {name: getattr(entrant, name) for name in LineForm.base_fields}
    byes = sorted(entrant.byes.all(), key=lambda bye: bye.round)
    facts = [
        *([gettext("withdrawn")] if entrant.withdrawn else []),
        *([gettext("disqualified")] if entrant.disqualified else []),
        *(f"{LineForm.base_fields[name].label} {v:g}" for name, v in line.items() if v is not None),
        *(f"{gettext('Round %d') % bye.round}: {bye.get_worth_display()}" for bye in byes),
    ]
    names = {"name": lineup, "facts": ", ".join(facts).lower() or gettext("in the contest")}
    state = contest.state, entrant.withdrawn, entrant.disqualified, line
    text = gettext("%(name)s is now: %(facts)s.") % names
    return Subject(text, (state, [(bye.round, bye.worth) for bye in byes]))


def _field(contest: Contest) -> Subject:
    ids = sorted(contest.entrants.values_list("pk", flat=True))
    names = {"state": contest.get_state_display(), "size": len(ids)}
    text = gettext("The contest is now: %(state)s. Entrants: %(size)d.") % names
    return Subject(text, (contest.state, contest.format, contest.seeding, ids))


def show(request: HttpRequest, contest: Contest, form: EntryForm | None = None) -> HttpResponse:
    search, size = request.GET.get("q", "").strip(), contest.entrants.count()
    found = entrants_called(contest, search).order_by(F("seed").asc(nulls_last=True), *LIST_ORDER)
    pager = paginate(request, found.count(), 100)
    entrants = list(found[pager.rows])
    prefetch_related_objects(entrants, "byes")
    context = {
        "size": size,
        "search": search,
        "pager": pager,
        "lineups": [(lineup, _subject(contest, lineup)) for lineup in lineups(entrants)],
        "refused_row": refused_row(request, "entrant", (each.pk for each in entrants)),
        "takes_byes": contest.rules.takes_byes,
        "typed_places": contest.format and not contest.rules.results_page,
        "worths": Bye.Worth.choices,
        "next_round": 1 + max(contest.pairings.values_list("round", flat=True), default=0),
    }
    if takes_entries(contest):
        form = form or EntryForm()
        form.initial = request.POST.dict()
        context |= {"form": form, "regulars": regulars(contest)}
        context["ticked"] = request.POST.getlist("players")
        context["earlier_teams"] = earlier_teams(contest)
        context["ticked_teams"] = request.POST.getlist("teams")
    if contest.state == State.DRAFT:
        starting = contest.entrants.filter(withdrawn=False).count()
        choices = _format_choices(contest, starting, request.POST)
        context |= {"choices": choices, "field": _field(contest), "seedings": Seeding.choices}
        context["seeding"] = request.POST.get("seeding", contest.seeding)
        playing = contest.members.filter(is_substitute=False).values_list("player", flat=True)
        context["unrated"] = len(set(playing) - public_ratings(contest).keys())
        context["present"] = contest.entrants.filter(checked_in=True).count()
    return render_page(request, contest, "entrants", context)


def _format_choices(contest: Contest, size: int, posted: QueryDict) -> list[dict[str, object]]:
    planned = {plan.format: plan for plan in plans(size, contest.settings) if size > 1}
    names = [*planned, *(name for name, each in FORMATS.items() if not each.is_tournament)]
    chosen = posted.get("format") or contest.format or (names[0] if size > 1 else "")
    return [
        {
            "format": rules.name,
            "label": gettext(rules.label),
            "plan": planned.get(rules.name),
            "is_series": Contest(format=rules.name).is_series,
            "chosen": rules.name == chosen,
            "options": _options(rules, posted),
        }
        for rules in (FORMATS[name].model_validate(contest.settings) for name in names)
    ]


class Option(NamedTuple):
    """A setting beside Start. Formats share settings, so each box also names its format."""

    setting: str
    box: str
    label: str
    is_tick: bool
    value: object


def _options(rules: Format, posted: QueryDict) -> list[Option]:
    options = []
    for name, label in rules.start_options.items():
        value = getattr(rules, name)
        if is_tick := isinstance(value, bool):
            box, value = name, rules.name in posted.getlist(name) if "format" in posted else value
        else:
            box = f"{rules.name}-{name}"
            value = posted.get(box, value)
        options.append(Option(name, box, gettext(label), is_tick, value))
    return options


def _started_with(rules: Format, posted: QueryDict) -> dict[str, object]:
    """The settings that were chosen beside Start."""
    typed = {o.setting: o.value for o in _options(rules, posted) if o.is_tick or o.box in posted}
    form = forms.Form(typed)
    form.fields = {name: f for name, f in setting_fields(type(rules)).items() if name in typed}
    return typed_settings(form.fields, cleaned(form))


def enter(request: HttpRequest, contest: Contest) -> HttpResponse:
    form = EntryForm(request.POST, may_create=request.user.has_perm("contests.add_player"))
    if not form.is_valid():
        return show(request, contest, form)
    form.save(contest, numbers_in(request.POST, "players"), numbers_in(request.POST, "teams"))
    fragment = "top" if request.POST["action"] == "start" else "field"
    return redirect(f"{address('entrants', contest)}#{fragment}")


def start(request: HttpRequest, contest: Contest) -> HttpResponse:
    if request.POST.get("names", "").strip() or request.POST.keys() & {"players", "teams"}:
        messages.warning(
            request, gettext("Not started yet: check the new entrants, then press Start.")
        )
        return enter(request, contest)
    _field(contest).check(request)
    if contest.state == State.DRAFT:
        format_ = request.POST.get("format") or contest.format
        if format_ in FORMATS:
            rules = FORMATS[format_].model_validate(contest.settings)
            contest.settings |= _started_with(rules, request.POST)
        contest.seeding = SEEDING.clean(request.POST.get("seeding", contest.seeding))
        contest.save()
        dropped = drop_absent(contest) if "drop_absent" in request.POST else []
        lifecycle.start(contest, format=format_, ratings=seeding_ratings(contest))
        if dropped:
            messages.info(request, gettext("Dropped as absent: %s.") % ", ".join(dropped))
    return redirect(first_page(contest))


def _entrant(request: HttpRequest, contest: Contest) -> Entrant:
    entrant = entrant_in(request.POST, contest)
    _subject(contest, *lineups([entrant])).check(request)
    return entrant


def set_flag(request: HttpRequest, contest: Contest) -> None:
    entrant = _entrant(request, contest)
    contest.entrants.filter(pk=entrant.pk).update(**FLAGS[request.POST["action"]])


def withdraw_entrant(request: HttpRequest, contest: Contest) -> None:
    withdraw(_entrant(request, contest))


def rejoin_entrant(request: HttpRequest, contest: Contest) -> None:
    rejoin(_entrant(request, contest))


def remove(request: HttpRequest, contest: Contest) -> None:
    remove_entrant(_entrant(request, contest))


def add_bye(request: HttpRequest, contest: Contest) -> None:
    bye = cleaned(ByeForm(request.POST))
    grant_bye(_entrant(request, contest), bye["round"], bye["worth"])


def cancel_bye(request: HttpRequest, contest: Contest) -> None:
    _entrant(request, contest).byes.filter(round=number_in(request.POST, "round")).delete()


def set_line(request: HttpRequest, contest: Contest) -> None:
    form = LineForm(request.POST, instance=_entrant(request, contest))
    cleaned(form)
    form.save()


view = organiser_view(
    show,
    {
        "enter": enter,
        "start": start,
        "withdraw": withdraw_entrant,
        "rejoin": rejoin_entrant,
        "remove": remove,
        "grant-bye": add_bye,
        "cancel-bye": cancel_bye,
        "set-line": set_line,
        **dict.fromkeys(FLAGS, set_flag),
    },
)
