from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("contests", "0007_import_specs"),
    ]

    operations = [
        migrations.AddField(
            model_name="startingrating",
            name="established",
            field=models.BooleanField(
                default=False,
                help_text="The player is not provisional, however few matches they have played.",
                verbose_name="ranked at once",
            ),
        ),
    ]
