"""Posts an event as JSON, signed by the Standard Webhooks scheme."""

import json
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from arena_site.announcements import failures
from arena_site.announcements.events import Data
from arena_site.announcements.models import Delivery, Receiver


def check_address(address: str) -> None:
    # Django's validator would refuse a host without a dot, such as a neighbouring container.
    try:
        parts = urlsplit(address)
        is_good = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_good = False
    if not is_good:
        raise ValidationError(_("A program’s address looks like https://example.org/hook."))


def send(receiver: Receiver, delivery: Delivery, data: Data) -> None:
    import requests
    from standardwebhooks import Webhook

    event = {"type": delivery.event, "timestamp": delivery.at.isoformat(), "data": data}
    body, now = json.dumps({"id": delivery.event_id, **event}), timezone.now()
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "Arena",
        "webhook-id": delivery.event_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(receiver.signing_secret).sign(delivery.event_id, now, body),
    }
    try:
        # Streamed, so that the answer's body is never read.
        with requests.post(
            receiver.address,
            body.encode(),
            headers=headers,
            timeout=failures.TIME_OUT_SECONDS,
            allow_redirects=False,
            stream=True,
        ) as answer:
            status = answer.status_code
    except requests.Timeout:
        raise failures.too_slow() from None
    except requests.exceptions.SSLError:
        raise failures.NotSent(
            _("No secure connection could be made. Check its certificate.")
        ) from None
    except requests.RequestException:
        raise failures.unreachable() from None
    if not 200 <= status < 300:
        raise failures.refused(status)
