from importlib import import_module

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class SharingConfig(AppConfig):
    name = "arena_site.sharing"
    verbose_name = _("Sharing")

    def ready(self) -> None:
        import_module(f"{self.name}.cross_origin")
