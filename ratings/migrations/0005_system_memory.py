from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ratings", "0004_findings_know_inputs")]

    operations = [
        # On SQLite, AddField would copy the whole ledger to add a column with a default.
        migrations.RunSQL(
            "ALTER TABLE ratings_entry ADD COLUMN experience double precision NOT NULL DEFAULT 0",
            "ALTER TABLE ratings_entry DROP COLUMN experience",
            state_operations=[
                migrations.AddField("entry", "experience", models.FloatField(db_default=0.0))
            ],
        ),
        migrations.AddField("entry", "own", models.BinaryField(null=True)),
        migrations.AddField("entry", "beliefs", models.BinaryField(null=True)),
    ]
