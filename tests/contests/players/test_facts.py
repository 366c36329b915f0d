"""Facts about players, through rosters, undoing, merging and anonymising."""

from io import BytesIO

import pytest
from django.apps import apps
from django.core import serializers
from django.core.exceptions import ValidationError
from PIL import Image

from arena_site.imports.results import undo_import
from contests.core.progress import no_progress
from contests.models import FactChange, Import, Picture, Player
from contests.players.anonymising import anonymise
from contests.players.facts import UNKNOWN, facts_of, read_fact, set_facts
from contests.players.merging import merge_players, undo_merge
from contests.players.pictures import set_picture, square_picture
from tests.league import player

ROSTER = """Name,Title,FED,FideID,FIDE rating,Date of birth,Gender,Nationality,Club
Orla Quinn,WFM,irl,2501234,2105,23/04/1987,F,Ireland,Harbour Rooks
Benno Falk,,GER,0,0,1961,männlich,Deutschland,SK Turm
"""
ORLA = {
    "country": "IE",
    "organisation": "Harbour Rooks",
    "fide_id": 2501234,
    "fide_rating": 2105,
    "title": "WFM",
    "federation": "IRL",
    "birth_date": "1987-04-23",
    "sex": "w",
}


@pytest.fixture
def roster(load):
    return lambda content, *more: load(content, *more, command="import_players")


def known(name):
    pk = Player.everything.get(name=name).pk
    return {fact: value for fact, value in facts_of([pk])[pk].items() if value}


def give_picture(name, colour):
    Image.new("RGB", (9, 9), colour).save(file := BytesIO(), "PNG")
    file.seek(0)
    set_picture(player(name), content := square_picture(file))
    return content


@pytest.mark.parametrize(
    ("fact", "spellings", "value"),
    [
        ("country", "de|DEU|GER|germany|Deutschland|Alemania", "DE"),
        ("country", "UK|England|SCO|United Kingdom", "GB"),
        ("country", "U.S.A.|United States|us", "US"),
        ("country", "The Netherlands|NED|Holland", "NL"),
        ("country", "Cote d'Ivoire|Côte d’Ivoire", "CI"),
        ("country", "South Korea|KOR", "KR"),
        ("country", "Kosovo|KOS", "XK"),
        ("fide_id", "1503014|1,503,014|1503014.0", 1503014),
        ("fide_rating", "2105|2.105|2105,00", 2105),
        ("title", "im|m|I.M.", "IM"),
        ("title", "wg|WGM", "WGM"),
        ("birth_date", "1990|1990/00/00|1990.??.??", "1990"),
        ("birth_date", "1990/11/3|1990-11-03", "1990-11-03"),
        ("sex", "F|w|Female", "w"),
    ],
)
def test_each_spelling_gives_one_value(fact, spellings, value):
    assert {read_fact(fact, text) for text in spellings.split("|")} == {value}


@pytest.mark.parametrize(
    ("fact", "text"),
    [
        *[("country", text) for text in ("Atlantis", "BRN", "?")],
        *[("birth_date", text) for text in ("1990-02-30", "2999", "0000", "90")],
        ("fide_id", "-4"),
        ("fide_rating", "21050"),
        ("title", "Dr"),
        ("organisation", "x" * 101),
    ],
)
def test_what_is_wrong_or_ambiguous_is_refused(fact, text):
    with pytest.raises(ValidationError):
        read_fact(fact, text)


def test_a_roster_brings_them_once_and_undoing_takes_them_back(roster):
    set_facts({player("Orla Quinn").pk: {"organisation": "Old Club", "fide_rating": 1900}})
    assert "Players whose details are set: 2" in roster(ROSTER)
    assert known("Orla Quinn") == ORLA
    benno = {"country": "DE", "organisation": "SK Turm", "federation": "GER", "sex": "m"}
    assert known("Benno Falk") == benno | {"birth_date": "1961"}
    assert player("Benno Falk").external_id is None
    assert player("Orla Quinn").starting_ratings.get().rating == 2105
    assert "details" not in roster(ROSTER)

    set_facts({player("Orla Quinn").pk: {"country": "FR"}})
    undo_import(no_progress, Import.objects.get(state="done").pk)
    assert known("Orla Quinn") == {"organisation": "Old Club", "fide_rating": 1900, "country": "FR"}


def test_a_blank_or_a_year_alone_takes_nothing_away(roster):
    roster(ROSTER)
    roster("Player;Born;Country;Verein\nOrla Quinn;1987;;Neue Türme\n")
    assert known("Orla Quinn") == ORLA | {"organisation": "Neue Türme"}


def test_a_fact_that_cannot_be_taken_is_named_and_the_rest_is_imported(roster):
    roster(ROSTER)
    said = roster(
        "Name,Player id,Title,Country,FIDE id\nAda,1,Dr,NA,2501234\nCy,2,GM,Peru,7\nCy,2,,Chad,\n"
    )
    assert 'Not taken from "Title", on line 2. A FIDE title is one of' in said
    assert 'Not taken from "Country", on line 2. NA may mean' in said
    assert 'Not taken from "FIDE id", on line 2. Another player has' in said
    assert 'Not taken from "Country", on line 4. An earlier row' in said
    assert (known("Ada"), known("Cy")) == ({}, {"title": "GM", "country": "PE", "fide_id": 7})


def test_day_and_month_are_never_guessed(roster):
    content = "Name,DOB\nAda,03/04/1990\n"
    assert "--date-order" in roster(content)
    assert known("Ada") == {"birth_date": "1990"}
    roster(content + "Cy,5/6/55\nDi,2 Mar 1971\n", "--date-order", "mdy")
    born = [known(name)["birth_date"] for name in ("Ada", "Cy", "Di")]
    assert born == ["1990-03-04", "1955-05-06", "1971-03-02"]


def test_a_column_can_be_named_or_turned_off(roster):
    roster(
        "Name,Country,House\nAda,Peru,Maple\n", "--map", "organisation=House", "--map", "country="
    )
    assert known("Ada") == {"organisation": "Maple"}


def test_merging_keeps_what_either_had_and_undoing_parts_them(db):
    own = {"organisation": "Own Club", "birth_date": "1987"}
    set_facts({player("O. Quinn").pk: ORLA, player("Orla Quinn").pk: own})
    content = give_picture("O. Quinn", "red")
    merge = merge_players(duplicate=player("O. Quinn"), survivor=player("Orla Quinn"))
    assert known("Orla Quinn") == ORLA | {"organisation": "Own Club"}
    assert bytes(player("Orla Quinn").picture.content) == content
    undo_merge(merge)
    assert (known("O. Quinn"), known("Orla Quinn")) == (ORLA, own)
    assert Picture.objects.get().player.name == "O. Quinn"


def test_each_has_their_own_picture_again_after_a_merge_is_undone(db):
    before = {"A": give_picture("A", "red"), "B": give_picture("B", "blue")}
    undo_merge(merge_players(duplicate=player("A"), survivor=player("B")))
    assert {each.player.name: bytes(each.content) for each in Picture.objects.all()} == before


def everything_stored():
    rows = [row for model in apps.get_models() for row in model._base_manager.all()]
    return serializers.serialize("json", rows)


def test_anonymising_leaves_no_copy_and_the_roster_brings_none_back(roster):
    roster(ROSTER)
    set_facts({player("Orla Q").pk: {"birth_date": "1987-04", "organisation": "Hidden Lodge"}})
    give_picture("Orla Q", "red")
    give_picture("Orla Quinn", "blue")
    merge_players(duplicate=player("Orla Quinn"), survivor=player("Orla Q"))
    # A WebP in base 64 begins with UklGR.
    traces = ["1987-04", "2501234", "Harbour Rooks", "Hidden Lodge", '"IRL"', '"WFM"', "UklGR"]
    assert all(trace in everything_stored() for trace in traces)
    pk = anonymise(player("Orla Q")).pk
    roster(ROSTER)
    stored = everything_stored()
    assert [trace for trace in traces if trace in stored] == []
    assert facts_of([pk])[pk] == UNKNOWN
    assert known("Benno Falk")["organisation"] == "SK Turm"


def test_a_deleted_players_facts_do_not_stay_with_the_import(roster):
    roster(ROSTER)
    player("Orla Quinn").delete()
    assert "1987-04" not in everything_stored()


def test_undoing_a_roster_gives_no_fide_id_to_a_second_player(roster):
    set_facts({player("Ada").pk: {"fide_id": 11, "title": "FM"}})
    roster("Name,FIDE ID,Title\nAda,12,IM\n", "--map", "player_id=")
    set_facts({player("Bea").pk: {"fide_id": 11}})
    undo_import(no_progress, Import.objects.get().pk)
    assert known("Ada") == {"fide_id": 12, "title": "FM"}
    assert not FactChange.objects.exists()
