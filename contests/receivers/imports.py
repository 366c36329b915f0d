from typing import Any

from django.dispatch import receiver
from django.utils.translation import gettext as _

from contests.importing.turns import clear_left_behind, left_behind
from contests.importing.uploads import forget_old_uploads
from contests.jobs import start_job
from contests.signals import sweeping


@receiver(sweeping)
def sweep_imports(**kwargs: Any) -> None:
    forget_old_uploads()
    if left_behind().exists():
        start_job(clear_left_behind, title=_("Clear away an interrupted import"), key="imports")
