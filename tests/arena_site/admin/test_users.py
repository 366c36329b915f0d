import pytest
from django.contrib.auth.models import Group

from contests.models import Token, User
from tests.arena_site.admin.pages import act, said, send, values
from tests.arena_site.admin.test_login import log_in

USERS = "/admin/contests/user/"
REFUSAL = "no superuser who can log in"


@pytest.mark.parametrize("right", ["is_superuser", "is_staff", "is_active"])
def test_only_the_last_superuser_cannot_give_up_a_right(admin_client, admin_user, right):
    url = f"{USERS}{admin_user.pk}/change/"
    form = values(admin_client.get(url), "user_form")
    del form[right]
    assert REFUSAL in said(admin_client.post(url, form))
    User.objects.create_superuser("heir", password="secret")
    admin_client.post(url, form)
    assert User.objects.filter(**{right: False}).get() == admin_user


def test_the_last_superuser_keeps_their_login_and_password(admin_client, admin_user):
    page = f"{USERS}{admin_user.pk}"
    no_password = {"usable_password": "false", "unset-password": "1"}
    assert REFUSAL in said(admin_client.post(f"{page}/password/", no_password))
    assert REFUSAL in said(admin_client.post(f"{page}/delete/", {"post": "yes"}, follow=True))
    assert REFUSAL in said(act(admin_client, "delete_selected", [admin_user], USERS, post="yes"))
    assert User.objects.get().has_usable_password()


def test_a_role_is_one_tick(boss):
    group = Group.objects.get()
    assert f'type="checkbox" name="groups" value="{group.pk}"' in boss.get(f"{USERS}add/").text
    password = dict.fromkeys(["password1", "password2"], "horse-battery-9")
    send(boss, f"{USERS}add/", "user_form", username="kim", groups=group.pk, **password)
    assert User.objects.get(username="kim", is_staff=True).has_perm("contests.add_match")


def test_a_locked_out_user_is_marked_and_can_be_unlocked(boss, admin_user):
    assert [log_in("guess") for _ in range(5)][-1] == 429
    assert boss.get(USERS).text.count(">Locked out</td>") == 1
    assert ">Locked out</td>" not in act(boss, "unlock", [admin_user], USERS).text
    assert log_in("password") == 302


def test_reloading_a_new_tokens_page_makes_no_second_token(boss):
    url = "/admin/contests/token/add/"
    form = values(boss.get(url), "token_form") | {"name": "Bot", "user": boss.user.pk}
    assert "arena_" in said(boss.post(url, form))
    assert "Shown only once" in said(boss.post(url, form, follow=True))
    assert Token.objects.count() == 1
