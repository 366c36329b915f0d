from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("contests", "0016_series_games")]

    operations = [migrations.RenameField("idempotencykey", "match_id", "subject_id")]
