"""The page in a real headless Chromium. Every wait is for a state, never for a time."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from euchre_agents.table.lobby import Lobby
from euchre_agents.table.seating import Bench, Setup
from euchre_agents.table.server import address, create_server, listen
from euchre_agents.table.store import GameStore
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
WAITING = (
    "body[data-stage=move], body:is([data-stage=review], [data-stage=over]):has(#review[open])"
)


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


@contextmanager
def serving(lobby, port=0):
    with listen(port) as listener:
        server = create_server(lobby)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        url = address(listener)
        thread.start()
        yield url
        server.should_exit = True
        thread.join()


@contextmanager
def command(*arguments):
    """`euchre play` in a process of its own, which is killed without warning at the end."""
    words = [sys.executable, "-m", "euchre_agents", "play", "--no-browser", *arguments]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.kill()


def port_of(url):
    return urlsplit(url).port


@pytest.fixture
def site(lobby):
    with serving(lobby) as url:
        yield url


@pytest.fixture
def another_lobby(games_dir):
    """Makes the lobby of a newly started server. The first bot takes every role."""

    def make(*bots, rules="standard"):
        setup = Setup(Rules.preset(rules), bots[:1] * 4, bots[0])
        return Lobby(Bench(bots), setup, store=GameStore(games_dir))

    return make


@pytest.fixture
def visit(browser, site, lobby):
    """Opens the table, at a given session or a new game. Script errors fail the test."""
    faults = []

    def note_console(message):
        if "Content Security Policy" in message.text:  # as for anything loaded from elsewhere
            faults.append(message.text)

    with ExitStack() as contexts:

        def open_page(session=None, device=DESKTOP, url=site, **settings):
            context = contexts.enter_context(browser.new_context(reduced_motion="reduce", **device))
            context.set_default_timeout(PATIENCE)
            stored = json.dumps(json.dumps({"speed": "instant", **settings}))
            context.add_init_script(f"localStorage['euchre.settings'] ??= {stored}")
            page = context.new_page()
            page.on("pageerror", faults.append)
            page.on("console", note_console)
            page.goto(url + (f"#{lobby.add(session)}" if session else ""))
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
    for _ in range(300):
        if (stage := page.locator(WAITING).get_attribute("data-stage")) == "over":
            return
        (move if stage == "move" else next_hand)()
    pytest.fail("the game does not end")


def session_of(page, lobby):
    with lobby.visit(page.url.partition("#")[2]) as session:
        return session


def test_a_whole_game_by_mouse_and_its_download(visit, lobby):
    lobby.default = replace(lobby.default, rules=Rules(going_alone=True, target_score=5))
    page = visit()

    play_to_the_end(
        page,
        move=page.locator("[data-action]").first.click,
        next_hand=page.locator("#review-next").click,
    )

    session = session_of(page, lobby)
    score = session.view.score
    assert max(score) >= 5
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


def shown(page):
    """All that the page says about the game, once it waits for the person."""
    page.wait_for_selector("body[data-stage=move]")
    return page.url, page.locator("main").text_content(), labels(page, ".held, #trick .card")


def play_into_the_second_hand(page):
    while page.locator(WAITING).get_attribute("data-stage") == "move":
        page.locator("[data-action]").first.click()
    page.locator("#review-next").click()
    page.wait_for_selector("body[data-stage=move]")
    page.locator("[data-action]").first.click()


def test_play_goes_on_after_the_server_is_killed_and_started_with_other_options(visit):
    with command("club", "--rules=tournament", "--seed=5", "--port=0") as url:
        page = visit(url=url)
        play_into_the_second_hand(page)
        before = shown(page)
    page.locator("[data-action]").first.click()
    expect(page.get_by_role("alert")).to_contain_text("not answering")

    with command("rules", "--rules=basic", f"--port={port_of(url)}"):
        page.reload()
        assert shown(page) == before
        step = page.locator("body").get_attribute("data-step")
        page.locator("[data-action]").first.click()
        expect(page.locator("body")).not_to_have_attribute("data-step", step)
        expect(page.get_by_role("alert")).to_be_hidden()

        page.goto(url)  # as the command opens it: its options are obeyed
        expect(page.locator("#rules")).to_have_text("Game to 10, no going alone.")
        button(page, "Go back to it").click()
        expect(page.locator("#rules")).to_contain_text("stick the dealer")


@pytest.mark.parametrize(
    ("loss", "reason", "west"),
    [("file", "its file is damaged", "club"), ("bot", "search:worlds=1", "random")],
)
def test_a_game_that_cannot_go_on_says_why_and_keeps_its_setup(
    visit, another_lobby, games_dir, loss, reason, west
):
    bot = "club" if loss == "file" else reason
    with serving(another_lobby("rules", bot, rules="tournament")) as url:
        page = visit(url=url)
        start_with(page, west=bot)
        name = page.url.partition("#")[2]
    if loss == "file":
        (games_dir / f"{name}.json").write_text("{")

    with serving(another_lobby("random"), port_of(url)):
        page.reload()
        expect(page.get_by_role("alert")).to_contain_text(reason)
        expect(page.locator(".held")).to_have_count(0)
        button(page, "Set up a new game").click()
        button(page, "Deal").click()

        expect(page.locator("#seat-3 small")).to_have_text(west)
        expect(page.locator("#seat-0 small")).to_have_text("rules")
        expect(page.locator("#rules")).to_contain_text("stick the dealer")


def start_with(page, west):
    button(page, "New game").click()
    page.get_by_label("Opponent (West)").select_option(west)
    button(page, "Deal").click()
    expect(page.locator("#seat-3 small")).to_have_text(west)


def test_a_dialog_left_open_over_a_restart_seats_the_bots_that_it_names(visit, another_lobby):
    with serving(another_lobby("rules", "club")) as url:
        page = visit(url=url)
        shown(page)
        button(page, "New game").click()
        page.get_by_label("Opponent (West)").select_option("club")

    with serving(another_lobby("random", "rules"), port_of(url)):
        button(page, "Deal").click()

        expect(page.locator("#seat-3 small")).to_have_text("club")
        expect(page.locator("#seat-0 small")).to_have_text("rules")


def test_a_game_under_way_is_left_only_after_a_question_and_back_returns_to_it(visit, scripted):
    page = visit(scripted("call h", dealer=2, rules=Rules(hands=8)))
    button(page, "Discard king of diamonds").click()
    before = shown(page)
    assert "Hand 1 of 8" in before[1]

    for answer in ("Keep playing", "Leave it and deal"):
        assert shown(page) == before
        button(page, "New game").click()
        button(page, "Deal").click()
        button(page, answer).click()
    expect(page).not_to_have_url(before[0])
    page.go_back()

    expect(page.locator("#facts")).to_contain_text("West called · You dealt")
    assert shown(page) == before


def test_a_pasted_address_opens_its_game_and_a_tab_in_front_catches_up(
    visit, scripted, lobby, site
):
    page, session = visit(scripted()), scripted("call h", dealer=2)

    page.goto(f"{site}#{lobby.add(session)}")
    expect(page.locator(".held")).to_have_count(6)

    session.play("As")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.locator(".held")).to_have_count(5)

    page.goto(f"{site}#nonsense")
    expect(page.get_by_role("alert")).to_contain_text("This game cannot go on")


def test_a_game_that_cannot_be_saved_says_so_and_goes_on(visit, another_lobby, games_dir):
    games_dir.write_text("in the way")

    with serving(another_lobby("rules")) as url:
        page = visit(url=url)

        expect(page.get_by_role("status")).to_contain_text("Games cannot be saved")
        button(page, "Dismiss").click()
        play_into_the_second_hand(page)


def test_the_key_that_starts_auto_play_pauses_it(visit, scripted):
    page = visit(scripted(rules=Rules(hands=1000), watching=True))
    button(page, "Auto-play").focus()

    for key, sign in (("Enter", "Review hand 1"), ("Space", "Pause"), ("a", "Pause")):
        page.keyboard.press(key)
        expect(button(page, sign)).to_be_visible()
        page.keyboard.press(key)
        expect(button(page, "Auto-play")).to_be_focused()


@contextmanager
def held_back(page, pattern):
    """Requests that match wait until the block ends, as on a busy machine."""
    waiting, released = [], []
    page.route(pattern, lambda route: route.continue_() if released else waiting.append(route))

    def wait_for_one():
        while not waiting:
            page.wait_for_timeout(10)

    yield wait_for_one
    released.append(True)
    for route in waiting:
        route.continue_()


def test_a_step_that_lands_after_a_pause_opens_no_review_to_take_the_keys(visit, scripted):
    session = scripted(watching=True)
    while not session.hands_finished:
        session.advance()
    page = visit(session)  # the next step gathers the last trick
    button(page, "Auto-play").focus()
    reviews = []
    page.on("request", lambda request: "/hands/" in request.url and reviews.append(request))

    with held_back(page, "**/advance") as wait_for_one:
        page.keyboard.press("Space")
        wait_for_one()
        page.keyboard.press("Space")
    page.wait_for_selector("body[data-stage=review]")
    page.keyboard.press("Space")

    expect(button(page, "Pause")).to_be_focused()
    expect(page.locator("#facts")).to_contain_text("Hand 2")
    assert reviews == []


def test_steps_asked_for_while_the_page_waits_are_all_taken(visit, scripted):
    page = visit(scripted(watching=True))

    with held_back(page, "**/advance"):
        for _ in range(3):
            page.keyboard.press("n")

    page.wait_for_selector("body[data-step='3']")


def test_a_late_answer_does_not_undo_a_change_of_address(visit, scripted, site):
    page = visit(scripted(watching=True))

    with held_back(page, "**/advance"):
        page.keyboard.press("n")
        page.evaluate("history.pushState(null, '', '#other')")  # the page is yet to hear of it
    page.wait_for_selector("body[data-step='1']")

    assert page.evaluate("location.href") == f"{site}#other"


def test_a_double_click_on_play_again_deals_one_game(visit, scripted, run_until, lobby):
    page = visit(run_until(scripted(rules=Rules(hands=1)), "over"))
    button(page, "Close").click()

    with held_back(page, "**/options"):
        page.locator("#choices .primary").dblclick()
    page.wait_for_selector("body[data-stage=move]")

    assert lobby.deal(lobby.default).seed == 2  # the lobby's first deal has seed 1


def test_choosing_a_preset_keeps_the_length_of_the_game(visit, scripted):
    page = visit(scripted(rules=Rules(hands=8)))

    button(page, "New game").click()
    page.locator("[name=preset]").select_option("tournament")
    expect(page.locator("[name=preset]")).to_have_value("tournament")
    button(page, "Deal").click()

    expect(page.locator("#rules")).to_have_text("8 hands, going alone, stick the dealer.")


def test_unfinished_games_are_found_on_another_port_and_deleted_only_when_asked(
    visit, another_lobby, run_until, games_dir
):
    first = another_lobby("rules", "club")
    names = []
    for bot in ("rules", "club"):
        session = first.deal(Setup(Rules(), (bot,) * 4, bot))
        names.append(first.add(run_until(session, "review")))

    with serving(another_lobby("random")) as url:
        page = visit(url=url, device=PHONE)
        expect(page.get_by_role("status")).to_contain_text("2 unfinished games")
        button(page, "Show them").click()
        rows = page.locator("#games li")
        rows.filter(has_text="club").get_by_role("button", name="Delete").click()
        assert (games_dir / f"{names[1]}.json").exists()
        button(page, "Delete for good").click()
        expect(rows).to_have_count(1)
        button(page, "Go on").click()

        expect(page).to_have_url(f"{url}#{names[0]}")
        expect(page.locator("#review-title")).to_have_text("Hand 1")
        assert not (games_dir / f"{names[1]}.json").exists()


def test_enter_ticks_go_alone(visit, scripted):
    page = visit(scripted())

    page.get_by_label("Go alone").press("Enter")

    expect(button(page, "Order it up, alone")).to_be_visible()


def test_hints_during_the_hand_and_after_it(visit, scripted):
    page = visit(scripted(rules=Rules(going_alone=True, hands=1)))

    button(page, "Hint").click()

    expect(page.locator("#hint")).to_contain_text("Strategy: Call with two high trumps")
    expect(page.locator("#hint tbody tr")).to_have_count(3)
    expect(page.locator("#hint .chosen")).to_have_text(re.compile(r"Order it up100%\+1\.\d\d"))
    expect(page.locator("#hint .chosen .endings")).to_have_text(
        re.compile(r"^We call: euchred <?\d% made \d\d% march \d\d%$")
    )
    expect(page.locator("#hint .doubt")).to_contain_text("better to order up alone")
    assert labels(page, ".advised") == ["Order it up"]

    play_to_the_end(page, page.locator("[data-action]").first.click, None)
    page.locator("#review-decisions button").first.click()
    expect(page.locator("#review-hint .chosen")).to_contain_text("Order it up played")
    expect(page.locator("#review-hint .chosen .endings")).to_contain_text("march")
    expect(page.locator("#review-hint .situation .chip")).to_have_count(5)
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


def test_a_bots_name_stays_text_and_its_failure_is_shown(
    visit, lobby, scripted, cheat, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cheat.py").rename("<img src=x>.py")
    name = "<img src=x>.py:Cheat"
    lobby.bench = Bench([name, "rules"])

    page = visit(scripted("call h", bot=name))

    expect(page.get_by_role("alert")).to_contain_text(f"East's bot, {name}, failed to move.")
    expect(page.locator("#seat-0")).to_contain_text(name)
    expect(page.locator("img[src=x]")).to_have_count(0)
