from contests.models import Player
from contests.running import lifecycle
from tests.contests.running import hall
from tests.league import category, player


def test_no_announcement_holds_a_birth_date_or_a_sex(listen, network):
    category()
    for name in ("Ann", "Bob"):
        player(name)
    Player.objects.update(birth_date="1887-04-23", sex="w")
    news = listen()
    contest = hall.started("swiss", ["Ann", "Bob"], dutch=True)
    told = [news()]
    hall.play_round(contest)
    lifecycle.finish(contest)
    told.append(news())
    assert len({kind for each in told for kind in each.types}) >= 3
    assert "'Ann'" in str(told)
    assert [trace for trace in ("1887-", "birth", "'sex'", "'w'") if trace in str(told)] == []
