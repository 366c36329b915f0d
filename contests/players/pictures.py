"""Turns an uploaded picture into a small square one with no metadata, and stores it."""

from io import BytesIO
from typing import Protocol

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from PIL import Image, ImageOps

from contests.models import Picture, Player
from contests.transactions import writing

FORMATS = ["JPEG", "PNG", "WEBP", "GIF"]
MOST_MEGABYTES = 10
MOST_MEGAPIXELS = 16
# A JPEG can be decoded at an eighth of its size, so a phone's largest photo costs little.
MOST_JPEG_MEGAPIXELS = 64
SIDE = 256


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


def square_picture(file: Readable) -> bytes:
    """Raises a ValidationError. Both limits are checked before anything is decoded."""
    content = file.read(MOST_MEGABYTES * 10**6 + 1)
    if len(content) > MOST_MEGABYTES * 10**6:
        message = _("This file is over %(limit)d MB. Save the picture smaller.")
        raise ValidationError(message % {"limit": MOST_MEGABYTES})
    try:
        with Image.open(BytesIO(content), formats=FORMATS) as image:
            limit = MOST_JPEG_MEGAPIXELS if image.format in ("JPEG", "MPO") else MOST_MEGAPIXELS
            if image.width * image.height > limit * 10**6:
                raise _too_large(limit)
            image.draft(None, (2 * SIDE, 2 * SIDE))
            square = ImageOps.fit(_in_colour(ImageOps.exif_transpose(image)), (SIDE, SIDE))
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise _too_large(MOST_MEGAPIXELS) from None
    except (OSError, SyntaxError, ValueError):
        message = _("This is not a JPEG, PNG, WebP or GIF, or it is damaged. Save it as a JPEG.")
        raise ValidationError(message) from None
    square.info.clear()
    square.save(out := BytesIO(), "WEBP", quality=80)
    return out.getvalue()


def _in_colour(image: Image.Image) -> Image.Image:
    if image.mode == "I;16":  # converting would clip its greys to white
        image = image.point(lambda grey: grey / 256)
    return image.convert("RGBA" if image.has_transparency_data else "RGB")


def _too_large(limit: int) -> ValidationError:
    message = _("This picture has over %(limit)d million pixels. Save it smaller.")
    return ValidationError(message % {"limit": limit})


def set_picture(player: Player, content: bytes | None) -> None:
    """`content` comes from `square_picture`. None removes the picture."""
    with writing():
        own = Picture.objects.filter(player=player)
        if content is None or not own.filter(content=content).exists():
            own.delete()
            if content:
                Picture.objects.create(player_id=player.pk, content=content)
