"""Sends a message to a chat through Apprise, which is slow to import and so is imported late."""

import logging
import re
from html import escape
from logging.handlers import BufferingHandler
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from arena_site.announcements import failures
from arena_site.announcements.wording import Message

# Discord's limit, and half of what Slack advises.
LONGEST_MESSAGE = 2000


class Service(NamedTuple):
    name: str
    plugin: str
    schemes: str
    # Any other could read a file, ping, follow redirects, skip certificates or change the host.
    parameters: str
    # Whether Apprise escapes plain text for it. For the others, text passes through.
    escapes: bool = False
    newline: str = "\n"


SERVICES = [
    Service("Slack", "slack.NotifySlack", "slack", "mode to", escapes=True),
    Service("Discord", "discord.NotifyDiscord", "discord", "botname thread thread_id"),
    Service(
        "Microsoft Teams",
        "workflows.NotifyWorkflows",
        "workflow workflows",
        "api-version sp sv sig pa route",
        newline="\n\n",
    ),
    Service("Google Chat", "google_chat.NotifyGoogleChat", "gchat", "key token thread threadkey"),
    Service("Mattermost", "mattermost.NotifyMattermost", "mmost mmosts", "botname channel to"),
    Service("Telegram", "telegram.NotifyTelegram", "tgram", "silent thread topic to", escapes=True),
]

# What could begin a mention, a link, an emoji, an entity, a command or a block of markup.
_ACTIVE = re.compile(r"[@<#:&\]|/\\$](?=\S)|\.(?=[^\W\d])|^(?=[^\w\u2068]|\d+[.)])")
_EMPHASIS = re.compile(r"[*~`]|(?<![^\W_])_|_(?![^\W_])")
_LOOKALIKES = {"*": "∗", "~": "∼", "`": "ˋ", "_": "＿"}


def as_text(line: str) -> str:
    """The line as every chat shows it and none acts on it. Not all of them have escapes."""
    line = _EMPHASIS.sub(lambda found: _LOOKALIKES[found[0]], " ".join(line.split()))
    return _ACTIVE.sub("\\g<0>\u200b", line)


def fitted(message: Message, limit: int, newline: str = "\n") -> str:
    """One message: the heading, the lines that fit, how many do not, and the link."""

    def size(text: str) -> int:
        # The strictest count: after escaping, and in UTF-16.
        return len(escape(text + newline).encode("utf-16-le")) // 2

    def shortened(line: str) -> str:
        while size(as_text(line)) > limit // 3:
            line = line[:-10] + "…"
        return as_text(line)

    def rest(count: int) -> list[str]:
        text = ngettext("… and %(count)d more", "… and %(count)d more", count)
        return [text % {"count": count}] if count else []

    total = len(message.lines) + message.unlisted
    link = [message.url] if 0 < len(message.url) < limit // 2 else []
    kept = [shortened(message.heading)]
    room = limit - sum(map(size, [*kept, *rest(total), *link]))
    for line in map(shortened, message.lines):
        if (room := room - size(line)) < 0:
            break
        kept.append(line)
    return newline.join([*kept, *rest(total + 1 - len(kept)), *link])


def open_chat(address: str) -> tuple[Service, Any]:
    """The service and Apprise's plugin for it. A refusal never quotes the address."""
    from apprise import AppriseAsset

    service, plugin, arguments = _parse(address)
    if set(arguments["qsd"]) - set(service.parameters.split()):
        text = _("An address for %(service)s may have only these parameters: %(allowed)s.")
        allowed = ", ".join(service.parameters.split())
        raise ValidationError(text % {"service": service.name, "allowed": allowed})
    arguments |= {
        # With no pictures, which the chat would fetch from Apprise's own site.
        "asset": AppriseAsset(app_id="Arena", image_url_mask="", image_url_logo=""),
        "include_image": False,
        "include_footer": False,
        "redirect": False,
        "cto": failures.TIME_OUT_SECONDS,
        "rto": failures.TIME_OUT_SECONDS,
    }
    if service.name == "Discord":
        plugin = _careful(plugin)
        arguments |= {
            "format": "text",
            "thread": arguments["qsd"].get("thread_id") or arguments.get("thread"),
        }
    try:
        # Telegram would otherwise write to whoever last wrote to the bot.
        chat = plugin(**arguments | {"detect_owner": False})
        is_whole = service.name != "Telegram" or chat.targets
    except Exception:
        is_whole = False
    if not is_whole:
        text = _("This address for %(service)s is incomplete. Copy all of it again.")
        raise ValidationError(text % {"service": service.name})
    return service, chat


def _parse(address: str) -> tuple[Service, Any, dict[str, Any]]:
    scheme = address.partition("://")[0].lower()
    address = address.replace("/#", "/%23")  # a channel, not a fragment
    for service in SERVICES:
        plugin = import_string(f"apprise.plugins.{service.plugin}")
        parse = plugin.parse_url if scheme in service.schemes.split() else plugin.parse_native_url
        try:
            if arguments := parse(address):
                return service, plugin, arguments
        except ValueError:
            continue
    text = _("This is not the address of a chat that Arena can write to: %(services)s.")
    raise ValidationError(text % {"services": ", ".join(service.name for service in SERVICES)})


def _careful(discord: Any) -> Any:
    class Discord(discord):  # type: ignore[misc]
        def _send(self, payload: dict[str, Any], **options: Any) -> Any:
            # Flag 4 hides previews of links.
            quiet = {"allowed_mentions": {"parse": []}, "flags": 4}
            # Unless asked to wait, Discord reports no error for a message that it did not save.
            params = {"wait": "true", **(options["params"] or {})}
            # After a 429 Arena tries again, so Apprise need not.
            return super()._send(payload | quiet, params=params, rate_limit=0)

    return Discord


def send(address: str, message: Message) -> None:
    from apprise import NotifyFormat

    try:
        service, chat = open_chat(address)
    except ValidationError as error:
        raise failures.NotSent(error.messages[0]) from None
    # Apprise tells why it failed only to its log. This one leads nowhere else.
    chat.logger, log = logging.Logger("chat", logging.WARNING), BufferingHandler(100)
    chat.logger.addHandler(log)
    body = fitted(message, min(LONGEST_MESSAGE, chat.body_maxlen), service.newline)
    if not chat.notify(body=body, body_format=NotifyFormat.TEXT if service.escapes else None):
        status = re.search(r"error=(\d{3})\b", " ".join(line.getMessage() for line in log.buffer))
        raise failures.refused(int(status[1])) if status else failures.unreachable()
