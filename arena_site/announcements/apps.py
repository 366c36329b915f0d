from importlib import import_module

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class AnnouncementsConfig(AppConfig):
    name = "arena_site.announcements"
    verbose_name = _("Chats and webhooks")

    def ready(self) -> None:
        import_module(f"{self.name}.listening")
