import csv
from typing import TYPE_CHECKING

from contests.formats.tiebreaks import TieBreak
from contests.importing.people import as_name_cell
from contests.models.events import Contest, Format
from ratings.events.standings import Row, read_standings

if TYPE_CHECKING:
    from _typeshed import SupportsWrite

TIE_BREAKS = TieBreak.BUCHHOLZ_CUT1, TieBreak.BUCHHOLZ, TieBreak.SONNEBORN_BERGER
ROWS_AT_A_TIME = 2000


def write_standings(contest: Contest, out: "SupportsWrite[str]") -> None:
    """Ranked entrants only, so that the file can be imported as final standings."""
    standings = read_standings(contest)
    tie_breaks = TIE_BREAKS if contest.is_tournament and contest.format != Format.KNOCKOUT else ()
    totals = [name for name in standings.totals if name != "out_in"]
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(["rank", "player", *totals, *tie_breaks])
    for start in range(0, len(standings), ROWS_AT_A_TIME):
        rows: list[Row] = standings[start : start + ROWS_AT_A_TIME]
        writer.writerows(
            [
                row.rank,
                as_name_cell(str(row.lineup)),
                *(getattr(row, name) for name in totals),
                *(float(row.tie_breaks[name]) for name in tie_breaks),
            ]
            for row in rows
            if row.rank
        )
