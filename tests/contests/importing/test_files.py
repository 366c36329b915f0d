from datetime import date, datetime
from io import BytesIO

import openpyxl
import pytest
from odf import opendocument, table, text

from contests.importing import limits
from contests.names import clean_name

LOG = "date,winner,loser\n2025-03-01,Muñoz,Zoë\n"
HEADER = ["Date", "Player 1", "Player 2", "Score 1", "Score 2"]


def xlsx(**sheets):
    workbook = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(file := BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_separators_and_line_ends(outcomes, encoding, separator, line_end):
    content = LOG.replace(",", separator).replace("\n", line_end).encode(encoding)
    assert outcomes(content) == ["Muñoz > Zoë"]


def test_another_encoding_can_be_named(outcomes, refusal):
    content = LOG.replace("Muñoz,Zoë", "Иван,Пётр").encode("cp1251")
    assert outcomes(content, encoding="cp1251") == ["Иван > Пётр"]
    assert "not utf-8 text" in refusal(content, encoding="utf-8")
    assert "not an encoding" in refusal(content, encoding="russian")


@pytest.mark.parametrize(
    "above", ["sep=,\n", "# exported 2025\n", "Ladder; spring, 2025\n\n", "Date,1 May\n"]
)
def test_lines_above_the_header(outcomes, above):
    assert outcomes(above + LOG) == ["Muñoz > Zoë"]


def test_results_above_the_header_are_not_dropped(refusal):
    assert "line 1" in refusal("2025-02-01,Ann,Bob\n" + LOG)


def test_a_second_header_in_another_order_is_refused(refusal):
    content = LOG + "date,loser,winner\n2025-03-02,Ann,Bob\n"
    assert "line 3" in refusal(content, skip_invalid=True)


def test_columns_by_number_with_or_without_a_header(outcomes):
    numbers = ["date=1", "winner=3", "loser=2"]
    assert outcomes("2025-03-01,A,B\n2025-03-02,C,D\n", map=numbers) == ["B > A", "D > C"]
    assert outcomes("Tag,Verlierer,Sieger\n2025-03-01,A,B\n", map=numbers) == ["B > A"]


def test_a_stray_quote_cannot_swallow_rows(outcomes, refusal):
    header = "date,winner,loser,notes\n"
    assert "line 2" in refusal(header + '2025-03-01,A,B,"\n2025-03-02,C,D,"\n')
    assert outcomes(header + '2025-03-01,A,B,"close,\nand long"\n') == ["A > B"]


@pytest.mark.parametrize(
    "content", [b"", b"\n\n", b"\x89PNG\r\n\x1a\n\0\0\0", b"PK\x03\x04 cut short"]
)
def test_what_is_not_a_table_is_refused(refusal, content):
    assert refusal(content)


def test_xlsx_with_date_cells_a_title_and_a_notes_sheet(read):
    rows = [["Ladder"], [], [None, *HEADER], [None, date(2025, 3, 4), "A", 7, 1.234, 0.1 + 0.2]]
    rows.append([None, datetime.fromisoformat("2025-03-04 18:30"), "A", "B", 1, 2])
    first, second = read(xlsx(Notes=[["Bring", "balls"]], Games=rows)).records
    assert (first.line, first.when, second.when.hour) == (4, date(2025, 3, 4), 18)
    assert [(side.people[0].name, side.score) for side in first.sides] == [("A", 1.234), ("7", 0.3)]


def test_several_sheets_of_results_are_asked_about(outcomes, refusal):
    content = xlsx(
        Spring=[HEADER, ["2025-03-01", "A", "B", 1, 0]],
        Autumn=[HEADER, ["2025-09-01", "C", "D", 1, 0]],
    )
    assert "Spring: --sheet Spring\n  Autumn: --sheet Autumn" in refusal(content)
    assert outcomes(content, sheet="Autumn") == ["C > D"]


def test_a_sheet_with_more_headers_does_not_win_unasked_and_the_answer_is_kept(load, refused):
    games = [["date", "winner", "loser"], ["2025-03-01", "A", "B"]]
    standings = [["date", "rank", "player", "team", "points"], ["2025-03-01", 1, "A", "X", 3]]
    assert "--sheet Games" in refused(xlsx(Games=games, Table=standings))
    load(xlsx(Games=games, Table=standings), "--sheet", "Games")
    assert "B beat C" in load(xlsx(Games=[*games, ["2025-04-01", "B", "C"]], Table=standings))


@pytest.mark.parametrize(
    "above", ["p1,p2,result\nAnn,Bob,1-0\n\n", "date,winner,loser\n2025-02-01,Ann,Bob\n"]
)
def test_a_table_above_one_with_more_headers_is_not_dropped(refusal, above):
    assert "line 1" in refusal(above + "date,white,black,result\n2025-03-01,Cy,Di,1-0\n")


def test_colour_codes_are_no_part_of_a_cell(outcomes):
    content = "date;p1;p2;result\n2025-03-01;\x1b[1;32mAnn\x1b[0m;Bob;\x1b[31m1-0\x1b[m\n"
    assert outcomes(content) == ["Ann > Bob"]
    assert clean_name("\x1b[32mAnn\x1b[0m") == "Ann"


def test_dates_that_a_spreadsheet_half_converted_are_asked_about(refusal):
    rows = [HEADER, [date(2025, 1, 3), "A", "B", 1, 0], ["14/03/2025", "A", "B", 1, 0]]
    assert "may have swapped" in refusal(xlsx(Games=rows))


def test_ods_with_a_date_cell(read):
    sheet = table.Table(name="Games")
    for values in (["date", "winner", "loser"], [None, "Ann", "Bob"]):
        sheet.addElement(row := table.TableRow())
        for value in values:
            kind = (
                {"valuetype": "string"}
                if value
                else {"valuetype": "date", "datevalue": "2025-03-04"}
            )
            row.addElement(cell := table.TableCell(**kind))
            cell.addElement(text.P(text=value or "04/03/25"))
    document = opendocument.OpenDocumentSpreadsheet()
    document.spreadsheet.addElement(sheet)
    document.write(file := BytesIO())
    assert read(file.getvalue()).records[0].when == date(2025, 3, 4)


def test_pgn(outcomes):
    def game(white, result, moves, more=""):
        tags = f'[Date "2025.03.01"]\n[White "{white}"]\n[Black "Bob"]\n[Result "{result}"]\n'
        return f'[Event "Club"]\n{tags}{more}\n{moves}\n\n'

    content = (
        game(r"O\"Neil, Al", "1-0", '1. e4 { a comment\n[White "nobody"] 0-1\n} e5 1-0')
        + game("Cy", "0-1", "1. d4 0-1", '[Termination "Time forfeit"]\n')
        + game("Di", "*", "1. c4 *")
        + game("Ed", "1-0", "1-0", '[Termination "unplayed"]\n')
    )
    assert outcomes(content) == ['O"Neil, Al > Bob', "Bob > Cy", "Ed > Bob (forfeit)"]


@pytest.mark.parametrize(
    ("limit", "content"),
    [
        ("FILE_BYTES", LOG),
        ("LINE_BYTES", LOG),
        ("ROWS", LOG),
        ("COLUMNS", LOG),
        ("SIDES", LOG),
        ("UNPACKED_WORKBOOK_BYTES", xlsx(Games=[HEADER])),
    ],
    ids=lambda value: value if str(value).isupper() else "",
)
def test_limits(refusal, monkeypatch, limit, content):
    monkeypatch.setattr(limits, limit, 1)
    assert "limit" in refusal(content)


@pytest.mark.parametrize("column", ["C", "Z", "XFD"])
def test_a_far_off_cell_is_refused_and_deleting_it_is_enough(outcomes, refusal, column):
    workbook = openpyxl.Workbook()
    for row in (HEADER, ["2025-03-01", "A", "B", 1, 0]):
        workbook.active.append(row)
    stray = workbook.active[f"{column}1048576"]
    stray.value, stray.number_format = "x", "0.00"
    workbook.save(file := BytesIO())
    assert "stray cell" in refusal(file.getvalue())
    stray.value = None  # its format stays
    workbook.save(file := BytesIO())
    assert outcomes(file.getvalue()) == ["A > B"]


def test_a_far_off_cell_in_an_ods(refusal):
    sheet = table.Table(name="Games")
    for repeats, kind in ((1, "string"), (1048574, None), (1, "string")):
        sheet.addElement(row := table.TableRow(numberrowsrepeated=repeats))
        row.addElement(table.TableCell(numbercolumnsrepeated=25))
        if kind:
            row.addElement(table.TableCell(valuetype=kind, stringvalue="x"))
    document = opendocument.OpenDocumentSpreadsheet()
    document.spreadsheet.addElement(sheet)
    document.write(file := BytesIO())
    assert "stray cell" in refusal(file.getvalue())


@pytest.mark.parametrize("command", ["import_results", "import_players"])
def test_escape_codes_in_a_refusal_do_not_reach_the_terminal(refused, command):
    assert not {"\x1b", "\x9b"} & set(refused("\x1b[2Ja,b\x9b1m\n1,2\n", command=command))


def test_escape_codes_in_a_summary_do_not_reach_the_terminal(load):
    assert "\x1b" not in load("date,winner\x1b,loser,\x1b[2J\n2025-03-01,Ann,Bob,x\n")
