import pytest

from egn_samples import HANDS, match, record
from euchre_agents import load_bot
from euchre_agents.coach.estimate import Adviser
from euchre_agents.coach.review import review_record
from euchre_agents.coach.review_page import review_page
from euchre_env.records import from_emn
from table.test_browser import browser  # noqa: F401 (a fixture)

CUT_OFF = """[...document.querySelectorAll("html, .wide, section, td")]
    .filter(part => part.scrollWidth > part.clientWidth + 1).map(part => part.outerHTML)"""


@pytest.fixture(scope="module")
def html():
    passed_loner = record("Pass Order", [], hands=("", "Jh Jd Ah Kh Qh"))
    evening = match(("abcd", passed_loner), ("ebca", record(hands=HANDS)))
    evening["metadata"]["players"][1]["name"] = "W" * 64
    review = review_record(from_emn(evening), Adviser(load_bot("club")), "club", worlds=20)
    return review_page(review, top=10)


@pytest.mark.parametrize("width", [360, 700, 1920])
def test_nothing_is_cut_off_at_any_width(browser, html, width):  # noqa: F811
    with browser.new_page(viewport={"width": width, "height": 800}) as page:
        page.set_content(html)

        assert page.locator(".flagged").count() and page.evaluate(CUT_OFF) == []
