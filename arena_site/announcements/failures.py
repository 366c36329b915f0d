"""Why something was not sent, in words of Arena's own: a library's may quote the address."""

from django.utils.translation import gettext as _

# For connecting, and for each silence after that.
TIME_OUT_SECONDS = 10.0


class NotSent(Exception):
    pass


def refused(status: int) -> NotSent:
    if 300 <= status < 400:
        text = _("It answered with a redirect (%(status)d), which is never followed.")
    elif status in (401, 403, 404, 410):
        text = _("It answered with status %(status)d. Check that the address is still valid.")
    else:
        text = _("It answered with status %(status)d.")
    return NotSent(text % {"status": status})


def too_slow() -> NotSent:
    return NotSent(_("It did not answer in time."))


def unreachable() -> NotSent:
    return NotSent(_("It could not be reached."))
