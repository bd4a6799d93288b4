"""The page in a real headless Chromium. Every wait is for a state, never for a time."""

import json
import os
import re
import shutil
import threading
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from euchre_agents.table.seating import Bench
from euchre_agents.table.server import address, create_server, listen
from euchre_env import Rules

CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE = 180_000  # milliseconds: a busy machine may be compiling the bots
DESKTOP = {"viewport": {"width": 1000, "height": 640}}
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None)
    if path is None:
        give_up = pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip
        give_up("Chromium is not on PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=QUIET, timeout=PATIENCE)
        yield chromium
        chromium.close()


@pytest.fixture
def site(lobby):
    with listen(0) as listener:
        server = create_server(lobby)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        url = address(listener)
        thread.start()
        yield url
        server.should_exit = True
        thread.join()


@pytest.fixture
def visit(browser, site, lobby):
    """Opens the table, at a given session or a new game. Script errors fail the test."""
    faults = []

    def note_console(message):
        if "Content Security Policy" in message.text:  # as for anything loaded from elsewhere
            faults.append(message.text)

    with ExitStack() as contexts:

        def open_page(session=None, device=DESKTOP, **settings):
            context = contexts.enter_context(browser.new_context(reduced_motion="reduce", **device))
            context.set_default_timeout(PATIENCE)
            stored = json.dumps(json.dumps({"speed": "instant", **settings}))
            context.add_init_script(f"localStorage['euchre.settings'] ??= {stored}")
            page = context.new_page()
            page.on("pageerror", faults.append)
            page.on("console", note_console)
            page.goto(site + (f"#{lobby.add(session)}" if session else ""))
            page.wait_for_selector("body[data-step]")
            return page

        yield open_page
    assert faults == []


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def labels(page, selector):
    return page.locator(selector).evaluate_all("all => all.map((each) => each.ariaLabel)")


def play_to_the_end(page, move, next_hand):
    """Call `move` whenever it is the person's turn, and `next_hand` at each review."""
    ready = (
        "body[data-stage=move], body:is([data-stage=review], [data-stage=over]):has(#review[open])"
    )
    for _ in range(300):
        if (stage := page.locator(ready).get_attribute("data-stage")) == "over":
            return
        (move if stage == "move" else next_hand)()
    pytest.fail("the game does not end")


def session_of(page, lobby):
    with lobby.visit(page.url.partition("#")[2]) as session:
        return session


def test_a_whole_game_by_mouse_and_its_download(visit, lobby):
    page = visit()

    play_to_the_end(
        page,
        move=page.locator("[data-action]").first.click,
        next_hand=page.locator("#review-next").click,
    )

    session = session_of(page, lobby)
    score = session.view.score
    assert max(score) >= 10
    expect(page.locator("#review-title")).to_contain_text(f"win, {max(score)} to {min(score)}")
    expect(page.locator("#review-cards .card")).to_have_count(20)
    with page.expect_download() as download:
        button(page, "Download").click()
    record = json.loads(download.value.path().read_text("utf-8"))
    assert download.value.suggested_filename.endswith(".egn")
    assert record["metadata"]["finalScore"] == list(score)
    assert len(record["deals"]) == session.hands_finished

    page.locator("#review-next").click()
    expect(page.locator("#sheet tr")).to_have_count(0)
    assert session_of(page, lobby) is not session


def test_a_game_by_keyboard_alone(visit, scripted):
    session = scripted(rules=Rules(going_alone=True, hands=2))
    page = visit(session)

    for key in "a1":
        page.keyboard.press(key)
    expect(page.locator("#facts")).to_contain_text("You called, alone")
    expect(button(page, "Play jack of hearts, right bower")).to_be_focused()
    page.keyboard.press("ArrowRight")
    expect(button(page, "Play jack of diamonds, left bower")).to_be_focused()
    play_to_the_end(page, lambda: page.keyboard.press("Enter"), lambda: page.keyboard.press("n"))

    assert session.finished_hand(1).plays[0] == (2, 8)  # the jack of diamonds
    assert session.hands_finished == 2


def test_a_game_by_touch_fits_a_phone(visit, scripted):
    session = scripted("call h", dealer=2, rules=Rules(going_alone=True, hands=2))
    page = visit(session, PHONE)
    expect(page.locator(".held")).to_have_count(6)
    off_screen = """all => all.map((each) => [each.outerHTML, each.getBoundingClientRect()])
        .filter(([, box]) => box.left < 0 || box.top < 0 || box.right > 360 || box.bottom > 640)"""

    def tap():
        assert page.locator("#facts > *, .felt :is(button, .plate)").evaluate_all(off_screen) == []
        page.locator("[data-action]").last.tap()

    play_to_the_end(page, tap, page.locator("#review-next").tap)

    assert session.hands_finished == 2


def test_legal_cards_are_marked_and_labelled_and_the_trick_waits(visit, scripted):
    session = scripted("pass", "call h", "Td", "9d", dealer=0)
    page = visit(session, waitAfterTrick=True)

    assert labels(page, ".held") == [
        "jack of hearts, right bower",
        "jack of diamonds, left bower",
        "ace of hearts, trump",
        "Play king of diamonds",
        "ace of spades",
    ]
    expect(page.locator("#facts")).to_contain_text("Hearts are trumpYou called · North dealt")
    button(page, "jack of diamonds, left bower").click(force=True)
    assert page.locator("body").get_attribute("data-step") == "0"

    button(page, "Play king of diamonds").dblclick()
    expect(button(page, "Continue")).to_be_visible()
    expect(page.locator("#trick .card")).to_have_count(4)
    expect(page.get_by_role("log")).to_contain_text("You play the king of diamonds.")
    assert labels(page, "#trick .winner") == ["North: ten of hearts"]

    button(page, "Continue").click()
    page.wait_for_selector("body[data-stage=move]")
    button(page, "Last trick").click()
    assert labels(page, "#last-trick .card")[:2] == ["nine of diamonds", "king of diamonds"]


def test_a_reload_keeps_the_game_and_a_stale_tab_catches_up(visit, scripted, site):
    session = scripted("call h", dealer=2)
    page = visit(session)
    hand = labels(page, ".held")

    for load in (page.reload, lambda: page.goto(site)):
        load()
        page.wait_for_selector("body[data-stage=move]")
        assert labels(page, ".held") == hand

    session.play("As")  # as another tab would
    button(page, "Discard king of diamonds").click()

    expect(page.locator(".held")).to_have_count(5)
    assert labels(page, ".held .card")[-1] == "king of diamonds"


def test_hints_during_the_hand_and_after_it(visit, scripted):
    page = visit(scripted(rules=Rules(going_alone=True, hands=1)))

    button(page, "Hint").click()

    expect(page.locator("#hint")).to_contain_text("Strategy: Call with two high trumps")
    expect(page.locator("#hint tbody tr")).to_have_count(3)
    expect(page.locator("#hint .chosen")).to_have_text(re.compile(r"Order it up100%\+1\.\d\d"))
    assert labels(page, ".advised") == ["Order it up"]

    play_to_the_end(page, page.locator("[data-action]").first.click, None)
    page.locator("#review-decisions button").first.click()
    expect(page.locator("#review-hint .chosen")).to_contain_text("Order it up played")
    page.get_by_label("As dealt").check()
    assert labels(page, "#review-cards .card")[:2] == ["jack of hearts", "jack of diamonds"]


def test_four_bots_are_watched_under_house_rules(visit, lobby, scripted):
    page = visit(scripted())

    button(page, "New game").click()
    page.get_by_label("Watch four bots").check()
    page.get_by_label("Opponent (West)").select_option(label="random")
    page.locator("[name=preset]").select_option("tournament")
    page.get_by_text("House rules", exact=True).click()
    page.get_by_label("Canadian loner").check()
    page.get_by_label("The game ends at").fill("2")
    page.get_by_label("Counted in").select_option("hands")
    button(page, "Deal").click()
    button(page, "Step").click()
    page.wait_for_selector("body[data-step='1']")

    session = session_of(page, lobby)
    assert session.step == 1
    assert session.setup.bots == ("rules", "rules", "rules", "random")
    assert session.setup.rules == Rules(
        going_alone=True, stick_the_dealer=True, canadian_loner=True, hands=2
    )
    button(page, "Auto-play").click()
    expect(page.locator("#review.game-over")).to_be_visible()


def test_a_bots_name_stays_text_and_its_failure_is_shown(visit, lobby, scripted, cheat):
    name = "<img src=x>"
    lobby.bench = bench = Bench([cheat, "rules"])
    bench.names += (name,)
    bench._loaded[name] = bench[cheat]

    page = visit(scripted("call h", bot=name))

    expect(page.get_by_role("alert")).to_contain_text(f"East's bot, {name}, failed to move.")
    expect(page.locator("#seat-0")).to_contain_text(name)
    expect(page.locator("img[src=x]")).to_have_count(0)
