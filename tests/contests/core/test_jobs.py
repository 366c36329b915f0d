from datetime import timedelta

from django.core.exceptions import ValidationError
from django.utils import timezone
from django_tasks_db.models import DBTaskResult

from contests.core.jobs import MAX_ATTEMPTS, start_job, sweep_jobs
from contests.models import Job, User


def greet(progress, name):
    progress("Greeting", 1, 2)
    if not name:
        raise ValidationError("Nobody to greet.")
    return {"message": f"Hello, {name}", "url": "/somewhere/"}


def kill_worker(attempts):
    DBTaskResult.objects.update(status="RUNNING")
    Job.objects.update(
        state="running", attempts=attempts, seen_at=timezone.now() - timedelta(hours=1)
    )


def test_a_job_shows_its_progress_and_then_its_outcome(admin_client, run_jobs):
    good, bad = (start_job(greet, title="Greet", name=name) for name in ("<b>", ""))
    assert admin_client.get(good.get_absolute_url())["Refresh"] == "2"
    run_jobs()
    page = admin_client.get(good.get_absolute_url())
    assert "Hello, &lt;b&gt;" in page.text
    assert "Refresh" not in page
    assert "Nobody to greet." in admin_client.get(bad.get_absolute_url()).text
    assert "Nobody to greet." in admin_client.get("/admin/contests/job/").text


def test_a_job_is_hidden_from_other_staff_without_the_permission(client, db):
    staff = User.objects.create(username="staff", is_staff=True)
    client.force_login(staff)
    own, other = (start_job(greet, title="Greet", user=user, name="A") for user in (staff, None))
    assert client.get(own.get_absolute_url()).status_code == 200
    assert client.get(other.get_absolute_url()).status_code == 404


def test_a_killed_job_is_run_again(run_jobs):
    start_job(greet, title="Greet", name="A")
    kill_worker(attempts=1)
    sweep_jobs()
    run_jobs()
    assert Job.objects.get().state == "done"


def test_a_job_that_keeps_killing_the_worker_is_given_up(run_jobs):
    start_job(greet, title="Greet", name="A")
    kill_worker(attempts=MAX_ATTEMPTS)
    sweep_jobs()
    assert Job.objects.get().state == "failed"


def test_a_job_waiting_its_turn_is_not_queued_twice(db):
    start_job(greet, title="Greet", name="A")
    Job.objects.update(seen_at=timezone.now() - timedelta(hours=1))
    sweep_jobs()
    assert DBTaskResult.objects.count() == 1


def doze(progress):
    """As when a laptop wakes: the sweep looks before the next heartbeat."""
    Job.objects.update(seen_at=timezone.now() - timedelta(hours=1))
    sweep_jobs()
    return "awake"


def test_a_job_wrongly_taken_for_dead_keeps_its_outcome_and_runs_once(run_jobs):
    start_job(doze, title="Doze")
    run_jobs()
    assert Job.objects.values_list("state", "attempts", "result").get() == ("done", 1, "awake")
