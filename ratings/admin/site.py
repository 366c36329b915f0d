"""Takes what only a programmer would want out of the admin."""

from importlib import import_module

from django.contrib import admin
from django_tasks_db.models import DBTaskResult

# Background jobs tell the same story in plain words. The import makes sure it is there to remove.
import_module("django_tasks_db.admin")
admin.site.unregister(DBTaskResult)
admin.site.enable_nav_sidebar = False
