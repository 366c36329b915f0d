from contests.models import Category
from tests import league
from tests.arena_site.admin.pages import said, values


def test_two_tabs_on_a_category_lose_neither_change(boss):
    url = f"/admin/contests/category/{league.category('chess').pk}/change/"
    one, other = (values(boss.get(url), "category_form") for _ in range(2))
    assert one["rules-0-system"] == "elo"
    boss.post(url, one | {"rules-0-system": "glicko2"})
    refusal = boss.post(url, other | {"description": "Tuesdays"})
    assert "System is now “Glicko-2”" in said(refusal)
    assert "Tuesdays" in said(refusal)
    assert Category.objects.get().description == ""

    boss.post(url, values(refusal, "category_form") | {"description": "Tuesdays"})
    saved = Category.objects.get()
    assert (saved.description, saved.rules.system) == ("Tuesdays", "glicko2")
