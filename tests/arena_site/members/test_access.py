from django.contrib.auth.models import AnonymousUser
from django.http import HttpResponse

from arena_site.members.access import member_required


def test_a_members_page_gets_the_player_and_turns_others_away(rf, member, boss):
    view = member_required(lambda request, player: HttpResponse(player.name))

    def opened_by(user):
        request = rf.get("/me/")
        request.user = user
        return view(request)

    page = opened_by(member("Ana").user)
    assert page.text == "Ana"
    assert "no-store" in page["Cache-Control"]
    assert opened_by(AnonymousUser()).url == "/login/?next=/me/"
    assert "Choose my player" in opened_by(boss.user).text
