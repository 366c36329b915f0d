"""Removes a player's names, ids and facts for good. Their matches stay, so no rating moves."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from django.apps import apps
from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Min
from django.db.models.functions import Cast
from django.utils.translation import gettext as _

from contests import names
from contests.audit.recording import note_event
from contests.core.lease import HELD
from contests.models import (
    Alias,
    DeletedPlayer,
    Import,
    Player,
    Report,
    Revision,
    Site,
    StartingRating,
    Upload,
    User,
)
from contests.models.audit import Action
from contests.models.players import digest
from contests.models.users import hashed
from contests.players.facts import forget_facts
from contests.players.logins import end_logins
from contests.players.mentions import Form, forms_of, loose, mention_keys, stand_in
from contests.players.stored_mentions import StoredMentions, Text, free_value, rewrite
from contests.transactions import writing

LOG_LABEL_LENGTH = 200
# A shorter word is part of too many usernames by chance.
SHORTEST_INSIDE_USERNAME = 3


@dataclass(frozen=True)
class Login:
    """One that may be the player's. With no user, it is a name that outlived it in 0.1.0."""

    username: str
    user: User | None
    sure: bool

    @property
    def key(self) -> str:
        return hashed(f"login {bool(self.user)} {self.username}")[:16]


def is_anonymised(player: Player) -> bool:
    return player.aliases.filter(kind=Alias.Kind.NAME_DIGEST).exists()


class Anonymising:
    """What anonymising this player would change. `carry_out` does it."""

    def __init__(self, player: Player) -> None:
        self.player = player
        self.selves = [player, *Player.everything.filter(merged_into=player)]
        self.aliases = list(player.aliases.filter(kind=Alias.Kind.NAME))
        self.names = list(dict.fromkeys(one.name for one in (*self.selves, *self.aliases)))
        self.external_ids = [one.external_id for one in self.selves if one.external_id]
        self.linked = list(User.objects.filter(player__in=self.selves))
        # Files not yet imported may hold the name, in a form that cannot be rewritten.
        self.uploads = Upload.objects.defer("preview")
        self.stand_in = stand_in(player.pk)

    @cached_property
    def texts(self) -> list[Text]:
        # A player is often written with their id, and their address may be an older name.
        labels = [f"{name} ({number})" for name in self.names for number in self.external_ids]
        labels += [one.slug for one in self.selves if not one.slug.startswith("player")]
        return StoredMentions([one.pk for one in self.selves], self.spellings, labels).texts()

    @cached_property
    def logins(self) -> list[Login]:
        """Besides those that are linked to the player, which always change."""
        return list(self._logins())

    @property
    def choices(self) -> list[Text | Login]:
        return [*self.logins, *self.texts]

    @property
    def spellings(self) -> list[str]:
        """Without the stand-in of one who was anonymised before."""
        return [
            name for name in self.names if name not in {stand_in(one.pk) for one in self.selves}
        ]

    def _logins(self) -> Iterator[Login]:
        forms = forms_of(self.spellings)
        full = {key.replace(" ", "") for key, form in forms.items() if form == Form.FULL}
        inside = [key for key in forms if len(key) >= SHORTEST_INSIDE_USERNAME] + list(full)

        def judge(username: str, user: User | None) -> Iterator[Login]:
            own = [user.get_full_name(), user.email.partition("@")[0]] if user else []
            keys = [loose(text) for text in (username, *own)]
            whole = any(key.replace(" ", "") in full for key in keys)
            if any(forms.keys() & key.split() or any(w in key for w in inside) for key in keys):
                # Renaming a login that is in use locks out whoever does not expect it.
                yield Login(username, user, sure=whole and not (user and user.is_active))

        for user in User.objects.exclude(player__in=self.selves).order_by("username"):
            yield from judge(user.username, user)
        copied = set(Revision.objects.exclude(username="").values_list("username", flat=True))
        copied.update(_log_of_deleted_logins().values_list("object_repr", flat=True))
        for username in sorted(copied):
            yield from judge(username, None)


def anonymise(player: Player) -> Player:
    """With only those texts and logins that are sure to be theirs."""
    with writing():
        current = Player.objects.filter(pk=player.pk).first()
        if current is None:
            raise ValidationError(_("This player has been merged or deleted."))
        return carry_out(Anonymising(current), {})


def carry_out(plan: Anonymising, answers: Mapping[str, bool]) -> Player:
    """Make the plan under the same write lock. `answers` say, by key, which choices to change."""
    player = plan.player
    with writing():
        if Import.objects.filter(HELD).exists():
            raise ValidationError(_("An import is under way. Anonymise the player afterwards."))
        chosen = {one.key for one in plan.choices if answers.get(one.key, one.sure)}
        note_event(Action.ANONYMISED, player.pk, players=[player.pk])
        _keep_digests(plan)
        plan.uploads.delete()
        DeletedPlayer.objects.filter(external_id__in=plan.external_ids).update(external_id="")
        _relabel_starting_ratings(plan)
        rewrite([text for text in plan.texts if text.key in chosen])
        forget_facts([one.pk for one in plan.selves])
        Report.objects.by(player).update(note="")
        end_logins(plan.selves)
        for user in plan.linked:
            _anonymise_user(user)
        for login in plan.logins:
            if login.key in chosen:
                _anonymise_login(login)
        for one in plan.selves:
            name = stand_in(one.pk)
            Player.everything.filter(pk=one.pk).update(
                name=name,
                name_key=names.name_key(name),
                search_key=names.search_key(name),
                slug=free_value(Player, one.pk, "slug", names.slug_stem(name, "player")),
                external_id=None,
            )
            _blank_log(one, name)
    return Player.objects.get(pk=player.pk)


def _keep_digests(plan: Anonymising) -> None:
    """So that a file which still has the name or id finds this player, and adds no other."""
    salt = Site.load().salt
    plan.player.aliases.filter(kind=Alias.Kind.NAME).delete()
    keys = {(Alias.Kind.NAME_DIGEST, names.name_key(name)) for name in plan.names}
    keys |= {(Alias.Kind.NAME_DIGEST, key) for key in mention_keys(plan.spellings)}
    keys |= {(Alias.Kind.ID_DIGEST, external_id) for external_id in plan.external_ids}
    keys |= {(Alias.Kind.ID_DIGEST, str(one.fide_id)) for one in plan.selves if one.fide_id}
    for kind, key in keys:
        plan.player.aliases.get_or_create(kind=kind, key=digest(key, salt))


def _anonymise_login(login: Login) -> None:
    if login.user:
        _anonymise_user(login.user)
        return
    lines = Revision.objects.filter(username=login.username)
    if first := lines.aggregate(first=Min("pk"))["first"]:
        lines.update(username=_("Deleted login of line %d") % first)
    _log_of_deleted_logins().filter(object_repr=login.username).update(object_repr=stand_in())


def _log_of_deleted_logins() -> models.QuerySet[LogEntry]:
    present = User.objects.values(text=Cast("pk", models.TextField()))
    return LogEntry.objects.filter(content_type__model="user").exclude(object_id__in=present)


def _anonymise_user(user: User) -> None:
    """Not under the player's number: staff remember who entered a result in the audit trail."""
    apps.get_model("axes.AccessAttempt").objects.filter(username=user.username).delete()
    username = free_value(User, user.pk, "username", f"login-{user.pk}")
    User.objects.filter(pk=user.pk).update(username=username, first_name="", last_name="", email="")
    _blank_log(user, username)


def _relabel_starting_ratings(plan: Anonymising) -> None:
    """Their lines in the admin's log hold the name and id of the time, which may be forgotten."""
    for start in plan.player.starting_ratings.select_related("category"):
        _log_of(start).update(object_repr=f"{plan.stand_in}, {start.category}"[:LOG_LABEL_LENGTH])
    # A deleted one is known only by how the player's own lines spelt them.
    lines = LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(StartingRating))
    for one in plan.selves:
        for label in set(_log_of(one).values_list("object_repr", flat=True)):
            for line in lines.filter(object_repr__startswith=f"{label}, "):
                relabelled = plan.stand_in + line.object_repr[len(label) :]
                line.object_repr = relabelled[:LOG_LABEL_LENGTH]
                line.save()


def _blank_log(row: models.Model, label: str) -> None:
    _log_of(row).update(object_repr=label, change_message="")


def _log_of(row: models.Model) -> models.QuerySet[LogEntry]:
    kind = ContentType.objects.get_for_model(row)
    return LogEntry.objects.filter(content_type=kind, object_id=str(row.pk))
