"""The categories that a file's results go to, whether or not they exist yet."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from contests.formats.swiss import BLACK, WHITE
from contests.importing import limits
from contests.importing.options import Options, Question, answer
from contests.importing.problems import BadValue, Refused
from contests.models import Category
from contests.models.players import free_slug
from contests.names import clean_name, name_key, slug_stem
from contests.transactions import writing

MAX_NAME_LENGTH = 100

# Makes one from a name and a slug. Its rating rules are not this app's to set.
CreateCategory = Callable[[str, str], Category]


@dataclass(eq=False)
class Target:
    name: str
    slug: str
    lower_score_wins: bool
    pk: int | None = None


class Categories:
    def __init__(self, options: Options, rules: Mapping[str, Any] = {}) -> None:
        """`rules` are those that the file carries, for a category that it creates."""
        self._options = options
        self._lower_wins = options.lower_score_wins or rules.get("lower_score_wins") is True
        self._stored = [
            Target(*row)
            for row in Category.objects.order_by("pk").values_list(
                "name", "slug", "lower_score_wins", "pk"
            )
        ]
        self._new: list[Target] = []
        self._by_text: dict[str, Target] = {}

    def __getitem__(self, text: str) -> Target:
        if (target := self._by_text.get(text)) is None:
            target = self._by_text[text] = self._find(text) or self._add(text)
        return target

    @property
    def named(self) -> int | None:
        """The id of the category that the options name, once it exists."""
        return self[self._options.category].pk if self._options.category else None

    def lower_wins(self, text: str) -> bool:
        return self[text].lower_score_wins

    def _find(self, text: str) -> Target | None:
        known, key = self._stored + self._new, _key(text)
        found = [each for each in known if each.slug == text] or [
            each for each in known if key in (_key(each.slug), _key(each.name))
        ]
        if len(found) > 1:
            message = _('"{name}" could be several categories. Write one of: {slugs}.')
            raise Refused(message.format(name=text, slugs=", ".join(each.slug for each in found)))
        if found and self._options.lower_score_wins and not found[0].lower_score_wins:
            message = _(
                "The higher score wins in {name}. Change that on the category's admin page, "
                "or do not say that the lower score wins (--lower-score-wins)."
            )
            raise Refused(message.format(name=found[0].name))
        return found[0] if found else None

    def _add(self, text: str) -> Target:
        name = clean_name(text)
        if not 0 < len(name) <= MAX_NAME_LENGTH:
            problem = BadValue if text != self._options.category else Refused
            raise problem(_("A category's name needs 1 to {0} characters.").format(MAX_NAME_LENGTH))
        if len(self._new) >= limits.NEW_CATEGORIES:
            message = _("The file is over the limit of {0} new categories.")
            leave_out = answer(_("Its category column means something else"), "map=category=")
            raise Refused(Question(message.format(limits.NEW_CATEGORIES), answers=(leave_out,)))
        slug = free_slug(slug_stem(name, "category"), {t.slug for t in self._stored + self._new})
        is_slug = self._options.category_is_slug and text == self._options.category
        if is_slug and re.fullmatch(r"[-\w]{1,80}", name):
            slug = name
        if name == slug:
            name = re.sub(r"[-_]+", " ", name).strip() or name
            name = name[0].upper() + name[1:]
        self._new.append(Target(name, slug, self._lower_wins))
        return self._new[-1]


def name_chess_sides(slugs: Iterable[str]) -> None:
    """For the categories of a PGN or a TRF, unless they have words of their own."""
    unnamed = Category.objects.filter(slug__in=slugs, first_side_name="")
    if unnamed.exists():
        with writing():
            unnamed.update(first_side_name=_(WHITE), second_side_name=_(BLACK))


def _key(text: str) -> str:
    return re.sub(r"[-_ ]+", " ", name_key(text))
