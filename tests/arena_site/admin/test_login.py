import pytest
from django.test import Client


def log_in(password, **request):
    form = {"username": "admin", "password": password}
    return Client().post("/admin/login/", form, **request).status_code


def test_guessing_is_throttled_without_locking_out_the_admin_elsewhere(admin_user):
    assert [log_in("guess") for _ in range(5)] == [200, 200, 200, 200, 429]
    assert log_in("password") == 429
    assert log_in("password", HTTP_X_FORWARDED_FOR="192.0.2.7") == 429
    assert log_in("password", REMOTE_ADDR="192.0.2.7") == 302


@pytest.mark.parametrize(("proxies", "inner"), [(1, ""), (2, ", 10.0.0.1")])
def test_behind_proxies_only_their_own_word_on_the_address_counts(
    admin_user, settings, proxies, inner
):
    settings.ARENA_PROXIES = proxies
    for number in range(5):
        log_in("guess", HTTP_X_FORWARDED_FOR=f"192.0.2.{number}, 198.51.100.1{inner}")
    assert log_in("password", HTTP_X_FORWARDED_FOR=f"198.51.100.1{inner}") == 429
    assert log_in("password", HTTP_X_FORWARDED_FOR=f"198.51.100.2{inner}") == 302
    assert log_in("password") == 302


def test_the_content_security_policy_allows_nothing_inline_or_foreign(client, db):
    policy = client.get("/admin/login/")["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "unsafe" not in policy
