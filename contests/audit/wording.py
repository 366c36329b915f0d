"""Puts lines of the trail into words, with a fixed number of queries for a page of them."""

from collections.abc import Sequence
from datetime import datetime
from itertools import zip_longest
from typing import NamedTuple

from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from contests.audit.recording import Consent, Reported, SideVersion, Version
from contests.audit.restoring import played_of
from contests.models import (
    Category,
    Contest,
    DeletedPlayer,
    Import,
    Merge,
    Player,
    Revision,
    Token,
    User,
)
from contests.models.audit import Action
from contests.models.matches import GUEST_NAME, Status
from contests.set_scores import shown_sets, stored_sets
from contests.transactions import id_batches

SIDES_IN_SUMMARY = 4
MOST_SIDES_COMPARED = 200


class ComparedField(NamedTuple):
    label: str
    before: str
    after: str


def deleted_login(user_id: int) -> str:
    return _("Deleted login %d") % user_id


class Wording:
    """With `brief`, it reads only the names that a summary needs."""

    def __init__(self, revisions: Sequence[Revision], *, brief: bool) -> None:
        subjects = {revision.subject_id for revision in revisions}
        self.imports = Import.objects.only("file_name").in_bulk(subjects - {None})
        self.contests = Contest.objects.only("name").in_bulk(subjects - {None})
        merges = Merge.objects.select_related("duplicate", "survivor").defer("moved")
        self.merge_titles = {merge.pk: str(merge) for merge in merges.filter(pk__in=subjects)}
        self.categories = dict(Category.objects.values_list("pk", "name"))
        users = User.objects.filter(pk__in={revision.user_id for revision in revisions})
        self.logins = dict(users.values_list("pk", "username"))
        tokens = Token.objects.filter(pk__in={revision.token_id for revision in revisions})
        self.tokens = dict(tokens.values_list("pk", "name"))
        versions = [v for revision in revisions for v in (revision.before, revision.after) if v]
        sides = [
            side for v in versions for side in v["sides"][: SIDES_IN_SUMMARY if brief else None]
        ]
        self.names: dict[int, str] = {}
        wanted = {pk for side in sides for pk in side["players"]} | set(filter(None, subjects))
        for reported in filter(None, (revision.reported for revision in revisions)):
            wanted.update(filter(None, [reported["by"], reported["confirmer"]]))
        for batch in id_batches(wanted):
            self.names.update(DeletedPlayer.objects.filter(pk__in=batch).values_list("pk", "name"))
            self.names.update(Player.everything.filter(pk__in=batch).values_list("pk", "name"))

    def who(self, revision: Revision) -> str:
        actor = self._actor(revision)
        return self._reported(revision.reported, actor) if revision.reported else actor

    def _reported(self, reported: Reported, actor: str) -> str:
        by, confirmer = (
            self.names.get(pk or 0, _("(deleted)"))
            for pk in (reported["by"], reported["confirmer"])
        )
        wordings = {
            Consent.CONFIRMED: _("Reported by %(by)s, confirmed by %(confirmer)s"),
            Consent.TIMED_OUT: _("Reported by %(by)s, and not disputed in time"),
            Consent.TRUSTED: _("Reported by %(by)s, on trust"),
            Consent.ADMIN: _(
                "Reported by %(by)s, confirmed by %(confirmer)s, accepted by %(admin)s"
            )
            if reported["confirmer"]
            else _("Reported by %(by)s, accepted by %(admin)s"),
        }
        names = {"by": by, "confirmer": confirmer, "admin": actor}
        return wordings[Consent(reported["consent"])] % names

    def _actor(self, revision: Revision) -> str:
        user = revision.username or _("A command or script")
        if revision.user_id:
            user = self.logins.get(revision.user_id) or deleted_login(revision.user_id)
        if token := self.tokens.get(revision.token_id or 0, revision.token_name):
            return _("%(user)s, with the token “%(token)s”") % {"user": user, "token": token}
        if revision.token_id:
            numbered = {"user": user, "id": revision.token_id}
            return _("%(user)s, with deleted token %(id)d") % numbered
        return user

    def summary(self, revision: Revision) -> str:
        before, after = revision.before, revision.after
        if not (before and after):
            only = before or after
            if only is None:
                return self.subject(revision)[0]
            return f"{self._category(only)}: {self._result(only)}"
        was, now = self._details(before), self._details(after)
        changes = [f"{key}: {was[key]} → {now[key]}" for key in was if was[key] != now[key]]
        result = self._result(before)
        if before["sides"] != after["sides"]:
            result += f" → {self._result(after)}"
        return "; ".join([result, *changes])

    def subject(self, revision: Revision) -> tuple[str, str]:
        """What an event was about, and its page in the admin, if it is still there."""
        pk = revision.subject_id or 0
        if revision.action in {Action.IMPORTED, Action.IMPORT_UNDONE} and pk in self.imports:
            return self.imports[pk].file_name, self.imports[pk].get_absolute_url()
        if revision.action == Action.CONTEST_UPDATED and pk in self.contests:
            return self.contests[pk].name, reverse("admin:contests_contest_change", args=[pk])
        if revision.action in {Action.MERGED, Action.MERGE_UNDONE} and pk in self.merge_titles:
            return self.merge_titles[pk], reverse("admin:contests_merge_change", args=[pk])
        if revision.action == Action.ANONYMISED and pk in self.names:
            return self.names[pk], reverse("admin:contests_player_change", args=[pk])
        return _("(deleted)"), ""

    def comparison(self, revision: Revision) -> tuple[list[ComparedField], int]:
        """Before beside after, and how many sides of a very large match are left out."""
        versions = [revision.before, revision.after]
        was, now = (self._details(version) if version else {} for version in versions)
        lines = [ComparedField(key, was.get(key, ""), now.get(key, "")) for key in was or now]
        pairs = list(enumerate(zip_longest(*(v["sides"] if v else [] for v in versions)), 1))
        shown = pairs
        if len(pairs) > MOST_SIDES_COMPARED:
            shown = [pair for pair in pairs if pair[1][0] != pair[1][1]][:MOST_SIDES_COMPARED]
        for number, sides in shown:
            texts = [self._side(side) if side else "" for side in sides]
            lines.append(ComparedField(_("Side %d") % number, *texts))
        return lines, len(pairs) - len(shown)

    def _details(self, version: Version) -> dict[str, str]:
        played, first = played_of(version), version["first_side"]
        if isinstance(played, datetime):
            when = date_format(timezone.localtime(played), "j M Y, H:i:s").removesuffix(":00")
        else:
            when = date_format(played, "j M Y")
        return {
            _("Category"): self._category(version),
            _("Played"): when,
            _("Status"): str(Status(version["status"]).label),
            _("Set scores"): shown_sets(stored_sets(version.get("sets"))) or "–",
            _("Title"): version["title"] or "–",
            _("First side"): _("Side %d") % first if first else "–",
            _("Neutral venue"): _("Yes") if version["neutral"] else _("No"),
        }

    def _category(self, version: Version) -> str:
        return self.categories.get(version["category"], _("(deleted)"))

    def _result(self, version: Version) -> str:
        sides = version["sides"]
        leading = sorted(sides[:SIDES_IN_SUMMARY], key=lambda side: side["place"])
        return ", ".join(map(self._side, leading)) + (" …" if len(sides) > len(leading) else "")

    def _side(self, side: SideVersion) -> str:
        names = [self.names.get(pk, _("(deleted)")) for pk in side["players"]]
        team = " & ".join(names + [str(GUEST_NAME)] * side.get("guests", 0))
        score = "" if side["score"] is None else f" ({side['score']:.15g})"
        return f"{side['place']}. {team}{score}"
