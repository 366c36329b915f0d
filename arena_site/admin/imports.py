"""Upload a file, see how it reads, import it; undo an import; export a category."""

import io
from collections.abc import Callable
from dataclasses import asdict, replace
from tempfile import TemporaryFile
from typing import Any, cast

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from arena_site.admin.import_forms import NEW_RULES, ReviewForm, UploadForm
from arena_site.imports.results import (
    export_results,
    import_upload,
    is_quick,
    preview_upload,
    undo_import,
)
from contests.core.jobs import start_job
from contests.core.progress import no_progress
from contests.importing.options import REPLACE
from contests.importing.undoing import also_listed_by
from contests.importing.uploads import store_upload
from contests.models import Category, Import, Upload, User


@admin.register(Import)
class ImportAdmin(admin.ModelAdmin[Import]):
    list_display = [
        "file_name",
        "category",
        "state",
        "matches_added",
        "players_created",
        "user",
        "created_at",
    ]
    list_select_related = ["user", "category"]
    actions = None

    def has_change_permission(self, request: HttpRequest, obj: Import | None = None) -> bool:
        return False

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).defer("changes")

    def get_urls(self) -> list[URLPattern]:
        views: list[tuple[str, str, Callable[..., Any]]] = [
            ("", "changelist", self.changelist_view),
            ("add/", "add", self.upload_view),
            ("roster/", "roster", lambda request: self.upload_view(request, is_roster=True)),
            ("review/<int:pk>/", "review", self.review_view),
            ("export/", "export", self.export_view),
            ("export/<int:pk>/", "download", self.download_view),
            ("<int:pk>/change/", "change", self.detail_view),
            ("<int:pk>/undo/", "undo", require_POST(self.undo_view)),
        ]
        return [
            path(route, self.admin_site.admin_view(view), name=f"contests_import_{name}")
            for route, name, view in views
        ]

    def upload_view(self, request: HttpRequest, is_roster: bool = False) -> HttpResponse:
        _require(request, "add_import")
        data = (request.POST, request.FILES) if request.method == "POST" else ()
        names = Category.objects.values_list("name", flat=True)[:2]
        initial = {"category": names[0]} if len(names) == 1 else {}
        form = UploadForm(*data, is_roster=is_roster, initial=initial | request.GET.dict())
        if form.is_valid():
            file, user = form.cleaned_data["file"], cast(User, request.user)
            return _preview(request, store_upload(file, user, form.options(), is_roster=is_roster))
        title = _("Import players") if is_roster else _("Import results")
        return self._page(request, "upload", title, form=form, is_roster=is_roster)

    def review_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        _require(request, "add_import")
        upload = Upload.objects.filter(pk=pk, user=request.user.pk).first()
        if upload is None:
            messages.info(request, _("That file has already been imported or discarded."))
            return redirect("admin:contests_import_add")
        if "discard" in request.POST:
            upload.delete()
            return redirect("admin:contests_import_add")
        if upload.preview is None:
            return _preview(request, upload)
        form = ReviewForm(upload, request.POST if request.method == "POST" else None)
        if not form.is_valid():
            title = _("Check %s") % upload.file_name
            return self._page(request, "review", title, form=form, **upload.preview)
        options = form.options()
        if REPLACE in (options.changed, *options.lines.values()):
            _require(request, "change_match")
        # A new category's rules do not change how the file reads.
        rules = {name: getattr(options, name) for name in NEW_RULES}
        seen = replace(form.stored, **rules)
        confirmed = "confirm" in request.POST and options == seen
        upload.options = asdict(options)
        if confirmed:
            upload.save()
            if upload.preview["creates_category"]:
                _require(request, "add_category")
            title = _("Import %s") % upload.file_name
            return _run(request, import_upload, title, is_quick(upload.size), upload_id=upload.pk)
        if "confirm" in request.POST:
            messages.warning(request, _("You changed a choice. Check the file again, then import."))
        upload.preview = None
        upload.save()
        return _preview(request, upload)

    def detail_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        if not self.has_add_permission(request):
            _require(request, "view_import")
        source = get_object_or_404(Import, pk=pk)
        may_undo = source.state == Import.State.DONE and self.has_delete_permission(request)
        context = {
            "source": source,
            "may_undo": may_undo,
            "later": may_undo and also_listed_by(source),
        }
        return self._page(request, "detail", source.file_name, **context)

    def undo_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        _require(request, "delete_import")
        source = get_object_or_404(Import, pk=pk)
        title = _("Undo the import of %s") % source.file_name
        return _run(request, undo_import, title, is_quick(), import_id=pk)

    def export_view(self, request: HttpRequest) -> HttpResponse:
        _require(request, "view_import")
        return self._page(request, "export", _("Export results"))

    def download_view(self, request: HttpRequest, pk: int) -> FileResponse:
        _require(request, "view_import")
        category = get_object_or_404(Category, pk=pk)
        # Written out first, so that a slow download holds no transaction open. Excel needs the
        # byte-order mark to read UTF-8.
        text = io.TextIOWrapper(TemporaryFile(), "utf-8-sig", newline="")  # noqa: SIM115
        export_results(text, category)
        text.seek(0)
        name, kind = f"{category.slug}-results.csv", "text/csv; charset=utf-8"
        return FileResponse(text.detach(), as_attachment=True, filename=name, content_type=kind)

    def _page(self, request: HttpRequest, name: str, title: str, **context: Any) -> HttpResponse:
        context |= self.admin_site.each_context(request)
        context |= {"title": title, "opts": self.opts, "categories": Category.objects.all()}
        return TemplateResponse(request, f"admin/contests/import/{name}.html", context)


def _require(request: HttpRequest, permission: str) -> None:
    if not request.user.has_perm(f"contests.{permission}"):
        raise PermissionDenied


def _preview(request: HttpRequest, upload: Upload) -> HttpResponse:
    if not is_quick(upload.size):
        title = _("Read %s") % upload.file_name
        return _run(request, preview_upload, title, False, upload_id=upload.pk)
    preview_upload(no_progress, upload.pk)
    return redirect(upload)


def _run(
    request: HttpRequest, work: Callable[..., dict[str, str]], title: str, now: bool, **ids: int
) -> HttpResponse:
    if not now:
        key = f"{work.__name__}:{ids}"
        user = cast(User, request.user)
        return redirect(start_job(work, title=title, user=user, key=key, queue="default", **ids))
    try:
        outcome = work(no_progress, **ids)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
        return redirect("admin:contests_import_changelist")
    messages.info(request, outcome["message"])
    return redirect(outcome["url"])
