"""/healthz, for monitors and load balancers."""

from collections.abc import Sequence
from datetime import timedelta

from django.db import Error
from django.db.models import Min
from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache

from contests.core.lease import alive
from contests.core.page_cache import site_state
from ratings.models import Ledger

LEFT_STALE_AFTER = timedelta(minutes=2)


@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    behind = Ledger.objects.annotate(since=Min("marks__created_at")).filter(since__isnull=False)
    try:
        site = site_state(request)  # replaces connections that a restart has broken
        ledgers = list(behind.select_related("category").order_by("pk"))
        building = set(Ledger.objects.filter(alive()).values_list("pk", flat=True))
    except Error:
        return JsonResponse({"status": "down", "database": "unreachable"}, status=503)
    overdue = timezone.now() - LEFT_STALE_AFTER
    stale = [ledger for ledger in ledgers if ledger.since < overdue and ledger.pk not in building]
    updating = [ledger for ledger in ledgers if ledger not in stale]

    def listed(some: Sequence[Ledger]) -> list[str] | int:
        return len(some) if site.members_only else [ledger.category.slug for ledger in some]

    report = {
        "status": "stale" if stale else "ok",
        "database": "ok",
        "stale": listed(stale),
        "updating": listed(updating),
    }
    return JsonResponse(report, status=503 if stale else 200)
