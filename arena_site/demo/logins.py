"""The demo's players who have a login, and a link that logs in as the first of them."""

from arena_site.demo.history import NAMES
from contests.models import Player
from contests.players.logins import invite, open_login, plain_logins
from contests.transactions import writing

WITH_LOGINS = 12


def create_logins() -> None:
    for name in NAMES[:WITH_LOGINS]:
        open_login(Player.objects.get(name=name))


def invite_first_member() -> tuple[Player, str] | None:
    """The player and the secret, unless trying the demo has left it no member."""
    members = plain_logins().filter(is_active=True)
    with writing():
        player = Player.objects.filter(user__in=members).order_by("pk").first()
        if player is None:
            return None
        _invitation, secret = invite(player)
        # Or reports against them would wait for an admin until the link was used.
        open_login(player)
    return player, secret
