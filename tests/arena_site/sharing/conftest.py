import io

import pytest
from PIL import Image

from contests.models import Site
from contests.players.pictures import set_picture, square_picture
from tests import league


def png(colour):
    file = io.BytesIO()
    Image.new("RGB", (64, 64), colour).save(file, "PNG")
    return file.getvalue()


@pytest.fixture
def chess(db):
    """Ann has a picture. So has Out, who has never played."""
    chess = league.category("chess")
    league.play(chess, "Ann", "Bob")
    for name, colour in (("Ann", "red"), ("Out", "blue")):
        set_picture(league.player(name), square_picture(io.BytesIO(png(colour))))
    Site.objects.update(logo_type="image/png", logo=png("green"))
    return chess


@pytest.fixture
def closed(chess):
    league.command("configure", "--visibility", "members")
    return chess
