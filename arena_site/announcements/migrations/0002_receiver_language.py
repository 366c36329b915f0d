from django.db import migrations, models

import arena_site.announcements.models


class Migration(migrations.Migration):
    dependencies = [
        ("announcements", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="receiver",
            name="language",
            field=models.CharField(
                blank=True,
                choices=arena_site.announcements.models.languages,
                default="en-gb",
                help_text="Of a chat’s messages. A program is always sent English.",
                max_length=10,
                verbose_name="language",
            ),
        ),
    ]
