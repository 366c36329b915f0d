"""Opens a player's login by invitation, and ends it.

Whoever may invite can use the link themselves. So an invitation opens only a login that has no
rights beyond a player's, and what it opened is shut as soon as the login gains any.
"""

import secrets
from collections.abc import Iterable
from datetime import timedelta

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX, make_password
from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from contests.core.actor import current_user
from contests.core.clock import lately
from contests.models import Alias, Invitation, JoinRequest, Player, Token, User
from contests.models.invitations import LIFETIME
from contests.models.players import free_slug
from contests.models.users import hashed
from contests.transactions import writing

# A group counts even while it is empty, since it can be given permissions later.
HAS_RIGHTS = (
    Q(is_staff=True)
    | Q(is_superuser=True)
    | Q(groups__isnull=False)
    | Q(user_permissions__isnull=False)
)
NO_PASSWORD = Q(password__startswith=UNUSABLE_PASSWORD_PREFIX)
# Nobody holds a way into it. An inactive login that is not ended was switched off by an admin.
ENDED = NO_PASSWORD & Q(is_active=False, invited=False)
# A double tap loses the first answer, and the login with it.
SECOND_TAP = timedelta(minutes=1)
# A club may all ask at once, from one network.
REQUESTS_PER_HOUR = 30
MOST_WAITING = 200


def plain_logins() -> QuerySet[User]:
    return User.objects.exclude(pk__in=User.objects.filter(HAS_RIGHTS).values("pk"))


def players_without_login() -> QuerySet[Player]:
    """Those whom an invitation would take nothing from, apart from the anonymised."""
    ended = plain_logins().filter(ENDED)
    players = Player.objects.filter(Q(user=None) | Q(user__in=ended))
    return players.exclude(aliases__kind=Alias.Kind.NAME_DIGEST).order_by("search_key", "pk")


def check_may_be_invited(player: Player) -> None:
    own = User.objects.filter(player=player)
    if not Player.objects.filter(pk=player.pk).exists():
        raise ValidationError(_("This player has been merged or deleted."))
    if own.filter(HAS_RIGHTS).exists():
        message = _("%s has a login with staff rights, which no invitation opens.")
        raise ValidationError(message % player.name)
    if own.filter(is_active=False).exclude(ENDED).exists():
        raise ValidationError(_("An admin has switched off the login of %s.") % player.name)


def invite(player: Player) -> tuple[Invitation, str]:
    """The invitation and its secret. The player's login and earlier invitations end now."""
    with writing():
        check_may_be_invited(player)
        end_logins([player])
        return _issue(player=player, expires_at=timezone.now() + LIFETIME)


def new_join_link() -> tuple[Invitation, str]:
    with writing():
        Invitation.objects.filter(player=None).revoke()
        return _issue()


def _issue(**fields: object) -> tuple[Invitation, str]:
    # Hexadecimal, since chat apps cut a link short at a final hyphen or underscore.
    secret = secrets.token_hex(24)
    made = Invitation.objects.create(
        secret_hash=hashed(secret), created_by=current_user(), **fields
    )
    return made, secret


def check_open(invitation: Invitation) -> None:
    if invitation.used_at:
        raise ValidationError(_("This invitation has been used. Each works only once."))
    if invitation.revoked_at:
        raise ValidationError(_("This invitation has been revoked, or replaced by a newer one."))
    if invitation.has_expired:
        raise ValidationError(_("This invitation has expired."))
    if invitation.player:
        try:
            check_may_be_invited(invitation.player)
        except ValidationError:
            raise ValidationError(_("This invitation can no longer be used.")) from None


def accept(invitation: Invitation, browser: str) -> User:
    """The login that it opens. `browser` is a secret that only the one who asks holds."""
    with writing():
        this = Invitation.objects.filter(pk=invitation.pk)
        just_now = this.filter(lately("used_at", SECOND_TAP), browser_hash=hashed(browser))
        opened = User.objects.filter(invited=True, is_active=True)
        if user := opened.filter(player__invitations__in=just_now).first():
            return user
        current = this.first()
        if current is None or current.player is None:
            raise ValidationError(_("This invitation can no longer be used."))
        check_open(current)
        this.update(used_at=timezone.now(), browser_hash=hashed(browser))
        # A merge or an admin may have given the player a login since it was made.
        end(plain_logins().filter(player=current.player))
        return open_login(current.player)


def open_login(player: Player) -> User:
    """With no password, and no session left from before."""
    user = User.objects.filter(player=player).first()
    if user is None:
        alike = User.objects.filter(username__istartswith=player.slug)
        # `serve` would take a login called "admin" for the one that it makes.
        taken = {"admin", *(name.lower() for name in alike.values_list("username", flat=True))}
        user = User(username=free_slug(player.slug, taken), player=player)
    user.is_active = user.invited = True
    user.last_login = timezone.now()
    user.set_unusable_password()
    user.save()
    return user


def end_logins(players: Iterable[Player]) -> None:
    """Their invitations too. A login with rights belongs to its role, and goes on working."""
    players = list(players)
    Invitation.objects.filter(player__in=players).revoke()
    end(plain_logins().filter(player__in=players))


def end(logins: QuerySet[User]) -> None:
    Token.objects.filter(user__in=logins, revoked_at=None).update(revoked_at=timezone.now())
    _shut(logins, is_active=False)


def _shut(logins: QuerySet[User], **more: object) -> None:
    """A session lasts only as long as the password's stored value, even an unusable one."""
    logins.update(password=make_password(None), invited=False, last_login=None, **more)


def make_room_for_login(*, duplicate: Player, survivor: Player) -> None:
    """Before a merge: the survivor's ended login must not keep out one that works."""
    if User.objects.filter(player=duplicate, is_active=True).exists():
        plain_logins().filter(ENDED, player=survivor).update(player=None)


def one_device_logins() -> QuerySet[User]:
    """Those that nobody can get into again once their session is gone."""
    return User.objects.filter(NO_PASSWORD, invited=True, is_active=True)


def shut_promoted_logins() -> None:
    _shut(User.objects.filter(HAS_RIGHTS, invited=True))


def ask_to_join(*, name: str, has_played: bool, browser: str, address_hash: str) -> None:
    with writing():
        requests = JoinRequest.objects
        requests.filter(created_at__lte=timezone.now() - 2 * LIFETIME).delete()
        if requests.waiting().filter(browser_hash=hashed(browser)).exists():
            return
        last_hour = requests.filter(lately("created_at", timedelta(hours=1)))
        if (
            last_hour.filter(address_hash=address_hash).count() >= REQUESTS_PER_HOUR
            or requests.waiting().count() >= MOST_WAITING
        ):
            raise ValidationError(
                _("There have been too many requests. Try again later, or ask for an invitation.")
            )
        requests.create(
            name=name,
            has_played=has_played,
            browser_hash=hashed(browser),
            address_hash=address_hash,
        )


def answer(request: JoinRequest, player: Player | None) -> None:
    """Approve it for this player, who may be unsaved, or decline it."""
    with writing():
        waiting = JoinRequest.objects.waiting().filter(pk=request.pk)
        if not waiting.exists():
            raise ValidationError(_("This request has been answered, or has expired."))
        if player and player.pk is None:
            player.save()
        invitation = invite(player)[0] if player else None
        waiting.update(answered_at=timezone.now(), name="", invitation=invitation)
