from collections import Counter
from itertools import combinations

import pytest

from contests.formats.brackets import in_bracket_order, rounds_for
from contests.formats.groups import GroupsThenKnockout, group_name, knockout_seeding


def test_groups_are_snake_seeded_and_differ_by_one_entrant_at_most():
    assert GroupsThenKnockout().draw(range(1, 12)) == [[1, 6, 7], [2, 5, 8, 11], [3, 4, 9, 10]]
    assert [group_name(n) for n in (0, 25, 26, 53)] == ["A", "Z", "AA", "BB"]


def test_the_usual_settings_suit_any_field_and_all_in_a_group_meet_once():
    rules = GroupsThenKnockout()
    for size in range(2, 65):
        groups, rounds = rules.draw(range(size)), rules.schedule(range(size))
        assert not rules.reason_not_to_start(size)
        assert max(map(len, groups)) - min(map(len, groups)) <= 1
        met = sorted(tuple(sorted(pair)) for pairs in rounds for pair in pairs)
        assert met == sorted(pair for group in groups for pair in combinations(group, 2))
        assert all(len({pk for pair in pairs for pk in pair}) == 2 * len(pairs) for pairs in rounds)


@pytest.mark.parametrize("qualifiers", range(1, 10))
def test_group_mates_are_kept_apart(qualifiers):
    for groups in range(2, 25):
        seeding = knockout_seeding(groups, qualifiers)
        assert sorted(seeding) == [(g, p + 1) for g in range(groups) for p in range(qualifiers)]
        assert [place for _group, place in seeding] == sorted(place for _group, place in seeding)
        assert seeding[:groups] == tuple((group, 1) for group in range(groups))
        rows = {seat: row for row, seat in enumerate(in_bracket_order(seeding)) if seat}
        rounds = rounds_for(len(seeding))
        # Two are in different halves, up to four in different quarters, and so on.
        part = rounds - rounds_for(qualifiers)
        sharing = Counter((group, row >> part) for (group, _place), row in rows.items())
        assert max(sharing.values()) == 1, groups
