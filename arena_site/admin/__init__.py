"""Every admin screen, by subject. Importing a module registers its pages."""

from importlib import import_module
from pkgutil import iter_modules

from django.contrib.admin import site
from django_tasks_db.models import DBTaskResult

for module in iter_modules(__path__):
    import_module(f"{__name__}.{module.name}")

# Background jobs tell the same story in plain words. The import makes sure it is there to remove.
import_module("django_tasks_db.admin")
site.unregister(DBTaskResult)
site.enable_nav_sidebar = False
