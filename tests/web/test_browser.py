"""A patron's search and a cataloger's review, in Chromium."""

import os
import shutil
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.nodes import wait_until
from tests.web import serving

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    program = (
        os.environ.get("CATALOGIST_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    )
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def visit(browser, server, desk):
    """Opens a page of the library in a new browser profile. Script errors and foreign requests fail it."""
    contexts, faults = [], []

    def open_page(address="", staff=None, **options):
        contexts.append(browser.new_context(base_url=server.url, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(server.url) or faults.append(request.url))
        page.goto(f"/libraries/{desk.name}{address}")
        if staff:
            page.get_by_label("Name").fill(staff)
            page.get_by_label("Password").fill(serving.PASSWORD)
            page.keyboard.press("Enter")
            expect(page.get_by_role("button", name="Log out")).to_be_visible()
            page.wait_for_load_state()
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.mark.parametrize("scripts", [True, False], ids=["with scripts", "without"])
def test_a_patron_searches_narrows_reads_and_cites(visit, scripts):
    page = visit(java_script_enabled=scripts)
    page.get_by_label("Search the catalog").fill("telescpoe")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="telescope", exact=True).click()
    expect(page.locator(".results mark").first).to_contain_text("elescope")

    page.locator("#facets").get_by_role("link", name="Astronomy").click()
    page.get_by_label("Sort").select_option("title")
    page.get_by_role("button", name="Apply").click()
    page.wait_for_url("**/*sort=title*")
    titles = page.locator(".results h2").all_inner_texts()
    page.locator(".results h2 a").first.click()
    expect(page.locator("h1")).to_have_text(titles[0])
    expect(page.get_by_role("complementary", name="Similar records").get_by_role("link")).to_have_count(5)
    with page.expect_download() as download:
        page.get_by_role("link", name="Cite (RIS)").click()
    assert titles[0] in Path(download.value.path()).read_text()

    page.get_by_role("link", name="Next", exact=True).click()
    expect(page.locator("h1")).to_have_text(titles[1])
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Back to the results").click()
    expect(page.locator("#result-2").get_by_role("button", pressed=True)).to_be_visible()
    page.get_by_role("link", name="Remove the filter Category").click()
    expect(page.locator(".filter")).to_have_count(1)


def test_a_patron_completes_a_category_by_keyboard(visit):
    page = visit()
    page.get_by_label("Search the catalog").press_sequentially("starga")
    expect(page.get_by_role("option", name="Astronomy")).to_be_visible()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.wait_for_url("**/*category=astronomy")


def verdicts(library, record):
    return {each.category: each.verdict for each in library.decisions(record)}


def test_a_cataloger_reviews_by_keyboard(visit, desk, cataloger):
    first, second = desk.review_queue(2)
    page = visit("/review", staff=cataloger)
    expect(page.locator("h1")).to_have_text(first.title)
    rows = page.locator("[data-category]")
    top, runner_up, third = (rows.nth(n).get_attribute("data-category") for n in range(3))
    expect(rows.first.locator(".reasons dd").last).not_to_be_empty()

    page.keyboard.type("arb")
    wait_until(lambda: [each.id for each in desk.blocked()] == [third])
    page.keyboard.press("u")
    expect(page.locator("#said")).to_have_text("Undone")
    assert desk.blocked() == []

    page.keyboard.type("/natural sci\n")
    expect(page.locator("[data-category=science]")).to_have_attribute("data-verdict", "accepted")
    decided = {top: "accepted", runner_up: "rejected", "science": "accepted"}
    assert verdicts(desk, first.id) == decided

    # The next record is already there, so it shows while the decision is still on its way.
    page.wait_for_load_state("networkidle")
    held = []
    page.route("**/review", lambda route: held.append(route), times=1)
    page.keyboard.press("n")
    expect(page.locator("h1")).to_have_text(second.title)
    assert verdicts(desk, first.id) == decided
    wait_until(lambda: page.evaluate("1") and held)
    held[0].continue_()
    wait_until(lambda: verdicts(desk, first.id) == decided | {"": "done"})

    page.keyboard.press("u")
    expect(page.locator("h1")).to_have_text(first.title)
    assert verdicts(desk, first.id) == decided


def test_two_catalogers_on_one_record_lose_nothing(visit, engine, desk, cataloger):
    address = "/review?record=puzzle%2F7+é"
    with serving.account(engine, desk) as colleague:
        one, other = (
            visit(address, staff=cataloger),
            visit(address, staff=colleague, java_script_enabled=False),
        )
        rows = other.locator("[data-category][data-verdict='']")
        mine, theirs = (rows.nth(n).get_attribute("data-category") for n in range(2))
        before = verdicts(desk, "puzzle/7 é")
        one.locator(f"[data-category={mine}]").get_by_role("button", name="Accept").click()
        other.locator(f"[data-category={theirs}]").get_by_role("button", name="Reject").click()
        wait_until(lambda: verdicts(desk, "puzzle/7 é") == before | {mine: "accepted", theirs: "rejected"})
        other.get_by_role("button", name="Finish").click()
        wait_until(lambda: desk.public_record("puzzle/7 é").categories[-1:] == (mine,))


def test_a_decision_that_is_not_saved_is_shown_as_such(visit, cataloger):
    page = visit("/review?record=s003", staff=cataloger)
    page.context.clear_cookies()
    page.keyboard.press("a")
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    expect(page.locator("[data-category]").first).to_have_attribute("data-verdict", "")


@pytest.mark.parametrize("width", [1280, 320])
def test_every_page_fits_and_axe_finds_no_serious_fault(visit, desk, cataloger, width):
    page = visit("/status", staff=cataloger, viewport={"width": width, "height": 800})
    home = f"/libraries/{desk.name}"

    def check():
        faults = [
            each
            for each in Axe().run(page).response["violations"]
            if each["impact"] in ("serious", "critical")
        ]
        assert [(each["id"], each["nodes"][0]["html"]) for each in faults] == [], page.url
        assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url

    pages = (
        "?q=garden&category=gardening&size=10",
        "?q=gardne",
        "/records/s003?n=1",
        "/categories?parent=science",
    )
    others = ("/facets/author", "/saved", "/review", "/status", "/records/none")
    for address in ("/", "/login", *(home + each for each in (*pages, *others, "/suggest"))):
        page.goto(address)
        check()
    page.get_by_label("Title").fill("Telescopes and planets")
    page.get_by_role("button", name="Suggest").click()
    expect(page.locator(".candidates h3").first).to_contain_text("Astronomy")
    check()
