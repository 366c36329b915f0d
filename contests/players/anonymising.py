"""Removes a player's names and ids for good. Their matches stay, so no rating moves."""

from django.apps import apps
from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext as _

from contests import names
from contests.audit.recording import note_event
from contests.models import Import, Player, Site, StartingRating, User
from contests.models.aliases import Alias, digest
from contests.models.players import free_slug
from contests.models.revisions import Action, DeletedPlayer, Revision
from contests.models.uploads import Upload
from contests.transactions import writing

from .mentions import Mentions, Rewrite

LOG_LABEL_LENGTH = 200


def is_anonymised(player: Player) -> bool:
    return player.aliases.filter(kind=Alias.Kind.NAME_DIGEST).exists()


class Anonymising:
    """What anonymising this player would change. `anonymise` carries it out."""

    def __init__(self, player: Player) -> None:
        self.player = player
        self.selves = [player, *Player.everything.filter(merged_into=player)]
        self.aliases = list(player.aliases.filter(kind=Alias.Kind.NAME))
        self.names = list(dict.fromkeys(one.name for one in (*self.selves, *self.aliases)))
        self.external_ids = [one.external_id for one in self.selves if one.external_id]
        self.logins = list(User.objects.filter(player__in=self.selves))
        # Files not yet imported may hold the name, in a form that cannot be rewritten.
        self.uploads = Upload.objects.defer("preview")
        self.stand_in = _stand_in(player)

    def rewrites(self) -> list[Rewrite]:
        # A player is often written with their id, and their address may be an older name.
        labels = [f"{name} ({number})" for name in self.names for number in self.external_ids]
        slugs = [one.slug for one in self.selves if not one.slug.startswith("player")]
        return list(Mentions(self.player, [*self.names, *labels, *slugs], self.stand_in).rewrites())


def anonymise(player: Player) -> Player:
    with writing():
        current = Player.objects.filter(pk=player.pk).first()
        if current is None:
            raise ValidationError(_("This player has been merged or deleted."))
        if Import.objects.filter(seen_at__isnull=False).exists():
            raise ValidationError(_("An import is under way. Anonymise the player afterwards."))
        # First, so that this line too is anonymised if the player is the one acting.
        note_event(Action.ANONYMISED, player.pk)
        plan = Anonymising(current)
        _keep_digests(plan)
        plan.uploads.delete()
        DeletedPlayer.objects.filter(external_id__in=plan.external_ids).update(external_id="")
        _relabel_starting_ratings(plan)
        for rewrite in plan.rewrites():
            _apply(rewrite)
        for login in plan.logins:
            _anonymise_login(login, plan.stand_in)
        for one in plan.selves:
            name = _stand_in(one)
            Player.everything.filter(pk=one.pk).update(
                name=name,
                name_key=names.name_key(name),
                search_key=names.search_key(name),
                slug=_free(Player, one.pk, "slug", names.slug_stem(name, "player")),
                external_id=None,
            )
            _blank_log(one, name)
    return Player.objects.get(pk=player.pk)


def _stand_in(player: Player) -> str:
    return _("Anonymous %d") % player.pk


def _keep_digests(plan: Anonymising) -> None:
    """So that a file which still has the name or id finds this player, and adds no other."""
    salt = Site.load().salt
    plan.player.aliases.filter(kind=Alias.Kind.NAME).delete()
    keys = {(Alias.Kind.NAME_DIGEST, names.name_key(name)) for name in plan.names}
    keys |= {(Alias.Kind.ID_DIGEST, external_id) for external_id in plan.external_ids}
    for kind, key in keys:
        plan.player.aliases.get_or_create(kind=kind, key=digest(key, salt))


def _apply(rewrite: Rewrite) -> None:
    model, pk, field, _old, new = rewrite
    if field == "slug":
        new = _free(model, pk, field, new[: names.MAX_SLUG_STEM])
    # Unannounced, or the audit trail would keep the old text as the version before.
    models.QuerySet(model).filter(pk=pk).update(**{field: new})


def _anonymise_login(login: User, stand_in: str) -> None:
    apps.get_model("axes.AccessAttempt").objects.filter(username=login.username).delete()
    username = _free(User, login.pk, "username", names.slug_stem(stand_in, "user"))
    User.objects.filter(pk=login.pk).update(
        username=username, first_name="", last_name="", email=""
    )
    Revision.objects.filter(user=login).update(username=username)
    _blank_log(login, username)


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


def _free(model: type[models.Model], pk: int, field: str, stem: str) -> str:
    alike = (
        models.QuerySet[models.Model](model).filter(**{f"{field}__startswith": stem}).exclude(pk=pk)
    )
    return free_slug(stem, set(alike.values_list(field, flat=True)))
