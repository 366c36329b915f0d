"""Other rows never change who played in a row, or who won it, without a question."""

from hypothesis import given, settings
from hypothesis import strategies as st

from contests.importing.problems import Refused
from tests.contests.importing.logs import log

NAME = st.sampled_from(["Ann", "ann", "Bob", "Cy", "Di", "Ed", "Flo", "Gus", "1"])
SPARE = NAME | st.sampled_from(["", "-", "VOID"])
SCORE = st.sampled_from(["0", "1", "2", "3", "11", "2.5", "1.200", "-1", "DNF", "W/O", ""])
RESULT = st.sampled_from(
    ["1", "0", "0.5", "2", "-1", "W", "L", "D", "1-0", "0-1", "3-4", "Ann", ""]
)
PLACE = st.sampled_from(["0", "1", "2", "3", "DNF", ""])
LAYOUTS = {
    "p1,p2,result": (NAME, NAME, RESULT),
    "player,opponent,result": (NAME, NAME, RESULT),
    "p1,p2,winner": (NAME, NAME, RESULT),
    "p1,p2,score1,score2": (NAME, NAME, SCORE, SCORE),
    "winner,loser,tie": (NAME, NAME, RESULT),
    "winner,loser,Set 1": (NAME, NAME, SCORE),
    "winner1,winner2,loser1,loser2": (NAME, SPARE, NAME, SPARE),
    "p1,place1,p2,place2,p3,place3": (NAME, PLACE) * 3,
    "player,place,score": (NAME, PLACE, SCORE) * 2,
    "player,score,winner": (NAME, SCORE, RESULT) * 2,
}


@settings(max_examples=150, derandomize=True)
@given(data=st.data(), header=st.sampled_from(sorted(LAYOUTS)), lower=st.booleans())
def test_a_match_reads_among_others_as_it_does_alone(read, data, header, lower):
    matches = dict(
        enumerate(data.draw(st.lists(st.tuples(*LAYOUTS[header]), min_size=2, max_size=6)))
    )
    width = header.count(",") + 1

    def outcomes(numbers):
        rows = [
            ",".join([str(number), *matches[number][start : start + width]])
            for number in numbers
            for start in range(0, len(matches[number]), width)
        ]
        try:
            records = read(
                log(f"game,{header}", *rows), skip_invalid=True, lower_score_wins=lower
            ).records
        except Refused:
            return {}
        return {
            record.title: (
                [([p.key for p in s.people], s.place) for s in record.sides],
                record.status,
            )
            for record in records
        }

    together = outcomes(data.draw(st.permutations(list(matches))))
    for number in matches:
        for title, alone in outcomes([number]).items():
            assert together.get(title, alone) == alone
