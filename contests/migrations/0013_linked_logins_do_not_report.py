from typing import Any

from django.db import migrations


def keep_results_to_admins(apps: Any, schema_editor: Any) -> None:
    """In 0.1.0, linking a login to a player gave it no rights. An upgrade must not give it any."""
    logins = apps.get_model("contests", "User")._base_manager
    if logins.filter(
        player__isnull=False, invited=False, is_active=True, is_superuser=False
    ).exists():
        apps.get_model("contests", "Category")._base_manager.update(report_policy="admins")


class Migration(migrations.Migration):
    dependencies = [("contests", "0012_invitations")]

    operations = [migrations.RunPython(keep_results_to_admins, migrations.RunPython.noop)]
