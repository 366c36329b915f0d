from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("ratings", "0001_initial")]

    operations = [migrations.RenameField("ledger", "builder_seen_at", "seen_at")]
