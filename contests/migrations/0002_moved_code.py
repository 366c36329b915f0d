from django.apps.registry import Apps
from django.db import migrations

# A site may have been stopped with work in its queue, which names its function by dotted path.
JOB_FUNCTIONS = {
    "contests.importing.turns.clear_left_behind": "contests.importing.import_lock.clear_left_behind",
    "ratings.backtests.running.backtest_job": "ratings.backtests.backtest_job",
    "ratings.events.upload_job.import_uploaded_contest": "arena_site.imports.contests.import_uploaded_contest",
    "ratings.fair_play.scanning.scan_job": "ratings.fair_play.scan_job",
    "ratings.importing.undo_import": "arena_site.imports.results.undo_import",
    "ratings.upload_jobs.import_upload": "arena_site.imports.results.import_upload",
    "ratings.upload_jobs.preview_upload": "arena_site.imports.results.preview_upload",
}


def rewrite_paths(apps: Apps, schema_editor: object) -> None:
    jobs = apps.get_model("contests", "Job").objects
    for old, new in JOB_FUNCTIONS.items():
        jobs.filter(function=old).update(function=new)
    tasks = apps.get_model("django_tasks_database", "DBTaskResult").objects
    tasks.filter(task_path="contests.jobs.run_job").update(task_path="contests.core.jobs.run_job")


class Migration(migrations.Migration):
    dependencies = [("contests", "0001_initial"), ("django_tasks_database", "0001_initial")]

    operations = [
        migrations.RenameField("site", "token", "version"),
        migrations.RunPython(rewrite_paths),
    ]
