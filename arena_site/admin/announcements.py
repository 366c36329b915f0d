"""Where a superuser says who is told what. A saved address is never shown again."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from arena_site.admin.base import SuperuserAdmin
from arena_site.announcements import chats, webhooks
from arena_site.announcements.collecting import start_afresh
from arena_site.announcements.models import Delivery, Event, Receiver, Topic, new_signing_secret
from arena_site.announcements.sending import send_test
from arena_site.posts.versions import Shown

LOG_SHOWN = 30
TEST_BUTTON = "_test"


class ReceiverForm(forms.ModelForm[Receiver]):
    new_address = forms.CharField(
        label=_("Address"),
        max_length=2000,
        widget=forms.TextInput(
            {
                "autocomplete": "off",
                "autocapitalize": "off",
                "spellcheck": "false",
                "class": "vLargeTextField",
            }
        ),
        help_text=_(
            "For Slack, Discord, Microsoft Teams or Google Chat, paste the address of an incoming "
            "webhook. For Mattermost, write mmosts://HOST/TOKEN, and for Telegram, "
            "tgram://BOT_TOKEN/CHAT_ID. It is a secret, and is not shown again."
        ),
    )
    topics = forms.MultipleChoiceField(
        label=_("Announce"),
        choices=Topic.choices,
        initial=Topic.values,
        widget=forms.CheckboxSelectMultiple,
    )
    replace_secret = forms.BooleanField(label=_("Replace the signing secret"), required=False)

    class Meta:
        model = Receiver
        fields = ["name", "kind", "topics", "language", "paused"]

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if self.instance.pk:
            box = self.fields["new_address"]
            box.required, box.label = False, _("New address")
            box.help_text = _("Leave this empty to keep the address that is stored.")

    def clean_new_address(self) -> str:
        address: str = self.cleaned_data["new_address"]
        if len(address.split()) > 1:
            raise forms.ValidationError(_("Give one address, with no spaces in it."))
        if address and self.cleaned_data.get("kind", self.instance.kind) == Receiver.Kind.CHAT:
            chats.open_chat(address)
        elif address:
            webhooks.check_address(address)
        return address


@admin.register(Receiver)
class ReceiverAdmin(SuperuserAdmin[Receiver]):
    """Superusers alone, since a receiver makes the server contact any address."""

    form = ReceiverForm
    list_display = ["name", "kind", "status"]
    radio_fields = {"kind": admin.VERTICAL}
    actions = ["resume", "discard"]
    ordering = ["name", "pk"]

    def get_fields(self, request: HttpRequest, obj: Receiver | None = None) -> list[Any]:
        fields = ["name", "kind", "new_address", "topics", "language"]
        if obj is None:
            return fields
        return ["status", *fields, "paused", *([] if obj.is_chat else ["secret", "replace_secret"])]

    def get_readonly_fields(self, request: HttpRequest, obj: Receiver | None = None) -> list[str]:
        return ["status", "kind", "secret"] if obj else []

    def shown(self, request: HttpRequest, obj: Receiver) -> dict[str, Shown]:
        hidden = Shown("", "", [obj.address, obj.signing_secret])
        return super().shown(request, obj) | {"secrets": hidden}

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **options: Any
    ) -> HttpResponse:
        log = Delivery.objects.filter(receiver=context["original"]).defer("subject", "covers")
        context |= {"log": log.order_by("-pk")[:LOG_SHOWN], "show_save_and_add_another": False}
        return super().render_change_form(request, context, *args, **options)

    def save_model(self, request: HttpRequest, obj: Receiver, form: Any, change: bool) -> None:
        if not Receiver.objects.active().exists() and not obj.paused:
            start_afresh()
        obj.site_url = request.build_absolute_uri("/")
        if form.cleaned_data["new_address"]:
            obj.address, obj.failures = form.cleaned_data["new_address"], 0
        if form.cleaned_data.get("replace_secret"):
            obj.signing_secret = new_signing_secret()
        obj.due_at = timezone.now()
        # The lease is the worker's to write.
        own = "name topics language paused site_url address signing_secret failures due_at"
        obj.save(update_fields=own.split() if change else None)
        if TEST_BUTTON in request.POST:
            # Not waiting, or the worker would send it too.
            test = obj.deliveries.create(event=Event.TEST, state=Delivery.State.DROPPED)
            # After the commit, so that no writer waits for the receiver.
            transaction.on_commit(lambda: self._test(request, test))

    def _test(self, request: HttpRequest, test: Delivery) -> None:
        if error := send_test(test):
            text = gettext("Saved, but the test failed. %(reason)s") % {"reason": error}
            self.message_user(request, text, messages.ERROR)
        else:
            self.message_user(request, gettext("Saved, and the test message was accepted."))

    def response_add(self, request: HttpRequest, obj: Receiver, *args: Any) -> HttpResponse:
        return self.response_change(request, obj)

    def response_change(self, request: HttpRequest, obj: Receiver) -> HttpResponse:
        if TEST_BUTTON not in request.POST:
            self.message_user(request, gettext("Saved."))
        return redirect("admin:announcements_receiver_change", obj.pk)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Without its log, which may be long and may grow while the page is open."""
        return [str(each) for each in objs], {self.opts.verbose_name: len(objs)}, set(), []

    @admin.display(description=_("status"))
    def status(self, receiver: Receiver) -> str:
        waiting = receiver.deliveries.waiting()
        count, first = waiting.count(), waiting.order_by("pk").first()
        if receiver.paused:
            said = [gettext("Paused.")]
        elif receiver.failures and first:
            said = [gettext("Failing."), first.error]
        else:
            said = [gettext("On.")]
        text = ngettext(
            "%(count)d announcement is waiting.", "%(count)d announcements are waiting.", count
        )
        return " ".join([*said, text % {"count": count}] if count else said)

    @admin.display(description=_("signing secret"))
    def secret(self, receiver: Receiver) -> str:
        markup = '<details><summary>{}</summary><code class="secret">{}</code></details>'
        return format_html(markup, gettext("Show"), receiver.signing_secret)

    @admin.action(description=_("Resume the selected receivers"))
    def resume(self, request: HttpRequest, receivers: QuerySet[Receiver]) -> None:
        if not Receiver.objects.active().exists():
            start_afresh()
        here = request.build_absolute_uri("/")
        receivers.filter(paused=True).update(paused=False, site_url=here, due_at=timezone.now())
        self.message_user(request, gettext("Announcements go on from now."))

    @admin.action(description=_("Discard what is waiting for the selected receivers"))
    def discard(self, request: HttpRequest, receivers: QuerySet[Receiver]) -> None:
        waiting = Delivery.objects.waiting().filter(receiver__in=receivers)
        count = waiting.update(state=Delivery.State.DROPPED, error=gettext("It was discarded."))
        receivers.filter(failures__gt=0).update(failures=0, due_at=timezone.now())
        text = ngettext(
            "%(count)d announcement was discarded.",
            "%(count)d announcements were discarded.",
            count,
        )
        self.message_user(request, text % {"count": count})
