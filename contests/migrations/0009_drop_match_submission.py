from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("contests", "0008_established_starts"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="match",
            name="match_submitted_once",
        ),
        migrations.RemoveField(
            model_name="match",
            name="submission",
        ),
    ]
