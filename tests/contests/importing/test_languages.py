"""Files with German and Spanish headers."""

from datetime import date

import pytest

from contests.models import Match, Participant, Player, StartingRating
from tests.contests.importing.logs import log
from tests.league import command

CHESS, AJEDREZ = "Datum;Weiß;Schwarz;Ergebnis", "Fecha;Blancas;Negras;Resultado"


def file(header, *rows):
    return "\n".join([header, *(f"14.03.2025;{row}" for row in rows)])


@pytest.mark.parametrize(
    ("header", "row", "expected"),
    [
        (CHESS, "Ann;Bob;0:1", "Bob > Ann"),
        (CHESS, "Ann;Bob;½-½", "Ann = Bob"),
        (CHESS, "Ann;Bob;Unentschieden", "Ann = Bob"),
        (CHESS, "Ann;Bob;1-0 kampflos", "Ann > Bob (forfeit)"),
        (CHESS, "Ann;Bob;Schwarz gewinnt", "Bob > Ann"),
        ("DATUM;WEISS;SCHWARZ;SIEGER", "Ann;Bob;Schwarz", "Bob > Ann"),
        ("Datum;Weiß;Schwarz;Sieger", "Schwarz;Bob;Schwarz", "Schwarz > Bob"),
        ("Datum;Gast;Heim;Tore Heim;Tore Gast", "Ann;Bob;3;1", "Bob > Ann"),
        ("Datum;Heimmannschaft;Auswärtsmannschaft;Ergebnis", "Ann;Bob;2:3", "Bob > Ann"),
        ("Datum;Verlierer;Sieger", "Ann;Bob", "Bob > Ann"),
        ("Datum;Spieler 1;Spieler 2;Sätze 1;Sätze 2", "Ann;Bob;1;3", "Bob > Ann"),
        ("Datum;Spieler;Gegner;Ergebnis", "Ann;Bob;Niederlage", "Bob > Ann"),
        (AJEDREZ, "Ann;Bob;Tablas", "Ann = Bob"),
        (AJEDREZ, "Ann;Bob;Ganan negras", "Bob > Ann"),
        (AJEDREZ, "Victoria;Bob;0-1", "Bob > Victoria"),
        ("Fecha;Ganadora;Perdedora", "Victoria;Blanco", "Victoria > Blanco"),
        ("Fecha;Local;Visitante;Goles local;Goles del visitante", "Ann;Bob;0;2", "Bob > Ann"),
        ("Fecha;Jugador A;Jugador B;Ganador", "Ann;Bob;Empate", "Ann = Bob"),
        ("Fecha;Jugador;Rival;Resultado", "Ann;Bob;Derrota", "Bob > Ann"),
    ],
)
def test_duels(outcomes, header, row, expected):
    assert outcomes(file(header, row)) == [expected]


@pytest.mark.parametrize("header", ["Datum;Spiel;Spieler;Platz", "Fecha;Partida;Jugador;Posición"])
def test_a_row_for_each_player(outcomes, header):
    assert outcomes(file(header, "1;Ann;2.", "1;Bob;1º", "1;Cy;3")) == ["Bob > Ann > Cy"]


def test_byes_and_postponed_games_are_left_out(outcomes):
    rows = "Ann;spielfrei;1-0", "Ann;Bob;verschoben", "Cy;Di;1-0"
    assert outcomes("Vereinsmeisterschaft\n\n" + file(CHESS, *rows)) == ["Cy > Di"]


@pytest.mark.parametrize("letter", "DVL")
def test_a_letter_with_two_meanings_is_asked_about(refusal, outcomes, letter):
    content = file("Fecha;Local;Visitante;Resultado", f"Ann;Bob;{letter}")
    assert "does not say who won" in refusal(content)
    assert outcomes(content, answers=[f"means=result:{letter.lower()}?=loss"]) == ["Bob > Ann"]


@pytest.mark.parametrize("day", ["14. März 2025", "14 de marzo de 2025", "14-mar-2025"])
def test_months(load, day):
    load(f"{CHESS}\n{day};Ann;Bob;1-0".encode("cp1252"))
    assert Match.objects.get().played_at.date() == date(2025, 3, 14)


def test_a_file_that_is_enough_as_english_is_not_translated(outcomes):
    english = log("white,black,result,Bemerkung,Sieger", "Ann,Bob,1-0,kampflos,Bob")
    assert outcomes(english) == ["Ann > Bob"]
    mapped = file(f"{CHESS};Bemerkung", "Ann;Bob;1-0;kampflos")
    assert outcomes(mapped, map=["side1=Weiß", "side2=Schwarz", "result=Ergebnis"]) == ["Ann > Bob"]


@pytest.mark.parametrize(
    "content",
    [
        "Nachname;Vorname;Verein;DWZ\nLee;Ann;SC Nord;1850",
        "Nombre;Apellidos;Club;Elo\nAnn;Lee;SC Nord;1850",
    ],
)
def test_rosters(load, content):
    load(content, command="import_players")
    assert Player.objects.values_list("name", "organisation").get() == ("Ann Lee", "SC Nord")
    assert StartingRating.objects.get().rating == 1850


@pytest.mark.parametrize("header", ["Name;Vorname", "Name;First name"])
def test_a_roster_of_surnames_and_given_names_is_asked_about(load, refused, header):
    content, both = f"{header}\nLee;Ann\nLee;Bob", f"player={header[5:]},Name"
    assert both in refused(content, command="import_players")
    load(content, "--map", both, command="import_players")
    assert set(Player.objects.values_list("name", flat=True)) == {"Ann Lee", "Bob Lee"}


def test_whole_names_beside_given_names_are_taken(load):
    load("Name;Vorname\nAnn Lee;Ann\nLee, Bob;Bob\nCy;", command="import_players")
    assert Player.objects.count() == 3


def test_results_with_half_names_are_asked_about(outcomes, refusal):
    content = file("Datum;Spiel;Name;Vorname;Platz", "1;Lee;Ann;2", "1;Ray;Bob;1")
    assert "player=Vorname,Name" in refusal(content)
    assert outcomes(content, map=["player=Vorname,Name"]) == ["Bob Ray > Ann Lee"]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("Blitz\n\nPlatz;Spieler;Punkte\n2.;Ann Lee;1,5\n1.;Bob Lee;2,5", []),
        ("Jugador;Puntos\nAnn Lee;1,5\nBob Lee;2,5", []),
        ("Rang;Name;Vorname\n2;Lee;Ann\n1;Lee;Bob", ["--map", "player=Vorname,Name"]),
        ("Runde;Weiß;Schwarz;Ergebnis\n1;Ann Lee;Bob Lee;0:1", []),
        ("Nr;Spieler;1;2\n1;Ann Lee;2w0;2b0\n2;Bob Lee;1b1;1w1", []),
    ],
)
def test_contests(db, tmp_path, content, options):
    path = tmp_path / "contest.csv"
    path.write_text(content)
    where = "--category", "club", "--slug", "open", "--date", "2025-03-01"
    command("import_contest", path, *where, *options)
    ranked = Participant.objects.order_by("match", "place").values_list("player__name", flat=True)
    assert list(ranked[:2]) == ["Bob Lee", "Ann Lee"]
