"""The list of background jobs, and each one's progress."""

from datetime import timedelta
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from contests.models import Job

WORKER_OVERDUE = timedelta(seconds=10)


@admin.register(Job)
class JobAdmin(admin.ModelAdmin[Job]):
    list_display = ["title", "state", "progress", "user", "created_at"]
    list_filter = ["state"]
    list_select_related = ["user"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Job | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Job | None = None) -> bool:
        return False

    def get_queryset(self, request: HttpRequest) -> QuerySet[Job]:
        jobs = super().get_queryset(request).defer("result", "arguments")
        if self.has_view_permission(request):
            return jobs
        # Whoever caused long work may watch it.
        return jobs.filter(Q(user=request.user.pk) | Q(queue="replay"))

    @admin.display(description=_("progress"))
    def progress(self, job: Job) -> str:
        if job.finished:
            return job.error.partition("\n")[0]
        return f"{job.stage} {job.done / job.total:.0%}" if job.total else job.stage

    def change_view(
        self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        if request.method != "GET":
            raise PermissionDenied
        job = self.get_object(request, object_id)
        if job is None:
            raise Http404
        overdue = job.created_at < timezone.now() - WORKER_OVERDUE
        ahead = Job.objects.filter(queue=job.queue, state=Job.State.RUNNING)
        context = {
            **self.admin_site.each_context(request),
            "title": job.title,
            "opts": self.opts,
            "job": job,
            "may_list": self.has_view_permission(request),
            "no_worker": job.state == Job.State.WAITING and overdue and not ahead.exists(),
        }
        headers = {} if job.finished else {"Refresh": "2"}
        return TemplateResponse(
            request, "admin/contests/job/progress.html", context, headers=headers
        )
