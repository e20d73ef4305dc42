"""Drives the explorer against a real server. Usage: explorer.py SEEDBED FOLDER_FOR_SCREENSHOTS"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from selenium.webdriver.common.keys import Keys

from browser import Browser
from harness import TOKEN, behind_nginx, eventually, request, run, serve

MANY = int(os.environ.get("EXPLORER_RECORDS", "20000"))
MARKUP = "<img src=x onerror=alert(1)></script>"
ODD = (
    '{"id":"a/b ?#%\'é","2":9007199254740993,"price":0.10,"__proto__":null,"area [km2]":1E3,"lines":"a\\r\\nb",'
    f'"{MARKUP}":"{MARKUP}","nested":{{"9":[1.50,{{}}],"1":"x"}},"note":"old"}}'
)
IDS = "#records > table > tbody > .record .id"


def write_seeds(folder: Path) -> str:
    collections = {
        "many": {"readOnly": True, "generate": {"count": MANY, "record": {"name": "Row {n}"}}},
        "odd": {},
        "wide": {},
        "wrapped": {},
        "nested": {"id": "meta.code"},
        "secrets": {"private": True},
        "empty": {"fields": {"title": {"type": "string", "required": True}}},
    }
    files = {
        "seedbed": json.dumps({"collections": collections}),
        "odd": f'[{ODD},{{"id":9007199254740993,"note":"big"}}]',
        "wide": json.dumps([{f"field {n}": n for n in range(300)}]),
        "secrets": '[{"id":"hidden"}]',
        "wrapped": '[{"_id":{"$oid":"a1"},"note":"old"}]',
        "nested": '[{"meta":{"code":"a1"},"note":"old"}]',
        "empty": "[]",
    }
    folder.mkdir()
    for name, text in files.items():
        (folder / f"{name}.json").write_text(text)
    return str(folder)


def field(key: str) -> str:
    return f'#members textarea[aria-label="{key}"]'


def test_only_browsers_get_the_page(page: Browser, bundled: str, own: str) -> None:
    for accept in ["*/*", "application/json", "text/html;q=0, */*"]:
        index = request(bundled, headers={"Accept": accept})
        assert (json.loads(index.text)["collections"], index.headers["Vary"]) == ("/v1", "Accept")
    headers = request(bundled, headers={"Accept": "TEXT/html;q=0.9"}).headers
    assert (headers["Vary"], headers["X-Content-Type-Options"]) == ("Accept", "nosniff")
    policy = headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy


def test_opens_on_the_first_collection(page: Browser, bundled: str, own: str) -> None:
    page.open(bundled)
    page.shows("nav a", "countries249", "users10,000")
    page.shows("#status", "50 of 249 records")
    page.shows("#curl", f"curl '{bundled}/v1/countries?limit=50'")
    page.shows("#add", count=0)
    page.click("nav a:nth-child(2)")
    page.shows(IDS, "1", "2")
    page.shows("#badges", "read-only")


def test_search_filter_and_sort_live_in_the_url(page: Browser, bundled: str, own: str) -> None:
    page.open(bundled)
    page.type("#q", "guinea" + Keys.ENTER)
    page.shows(IDS, count=4)
    page.type("#field", "continent")
    page.type("#operand", "Africa" + Keys.ENTER)
    page.shows(IDS, count=3)
    page.click("#sort-name")
    page.shows('[aria-sort="ascending"]', "name")
    page.click("#sort-name")
    page.shows(IDS, "GW", "GN", "GQ")
    page.open(page.driver.current_url)
    page.shows(IDS, "GW", "GN", "GQ")
    printed = subprocess.check_output(page.texts("#curl")[0] + " --silent", shell=True)
    assert [country["id"] for country in json.loads(printed)] == ["GW", "GN", "GQ"]
    page.click('[aria-label="Remove continent = Africa"]')
    page.shows(IDS, "PG", count=4)
    page.driver.back()
    page.shows(IDS, count=3)
    page.type("#field", "nmae" + Keys.ENTER)
    page.says("#problem", "is not a field of countries")


def test_pages_by_cursor(page: Browser, bundled: str, own: str) -> None:
    page.open(f"{own}/#many")
    for control, first in [("#next", "51"), ("#next", "101"), ("#previous", "51"), ("#first", "1"), ("#next", "51")]:
        page.evaluate("document.getElementById('records').scrollTo(0, 900)")
        page.click(control)
        page.shows(IDS, first, count=50)
        eventually(lambda: page.evaluate("document.getElementById('records').scrollTop"), 0)
    assert "cursor=" in page.driver.current_url
    page.shows("#status", f"50 of {MANY:,} records")
    page.type("#q", f"row {MANY}" + Keys.ENTER)
    page.shows(IDS, str(MANY), count=1)


def test_works_by_keyboard(page: Browser, bundled: str, own: str) -> None:
    page.open(bundled, token=True)
    page.press("/")
    page.press("reunion" + Keys.ENTER)
    page.shows(IDS, "RE", count=1)
    for _ in range(9):
        page.press(Keys.TAB)
    page.press(Keys.ENTER)
    page.shows("#editor-title", "countries / RE")
    for keys in [Keys.TAB] * 4 + [Keys.END + "!", Keys.CONTROL + Keys.ENTER]:
        page.press(keys)
    page.says("#records", "Réunion!")


def test_tree_unfolds_and_takes_a_child(page: Browser, bundled: str, own: str) -> None:
    before = json.loads(request(f"{bundled}/v1/prayer-lists").text)[0]
    page.open(f"{bundled}/#prayer-lists", token=True)
    page.click(".toggle")
    page.click(".branch .toggle")
    page.says(".branch .branch", before["prayerSubjects"][0]["prayer"][0]["name"])
    page.click('[aria-label="Add to prayers"]')
    page.type(field("name"), "A new one")
    page.click("#save")
    page.says(".branch .branch", "A new one")
    page.click(IDS)
    page.type(field("name"), "Renamed")
    page.click("#save")
    page.says("#records", "Renamed")
    assert "A new one" in request(f"{bundled}/v1/prayer-lists/{before['id']}").text
    page.click("section a")
    page.shows("#title", f"prayer-lists / {before['id']} / subjects")
    page.shows(IDS, count=len(before["prayerSubjects"]))


def test_adds_and_deletes_with_errors_in_place(page: Browser, bundled: str, own: str) -> None:
    page.open(f"{bundled}/#countries?q=atlantis", token=True)
    page.click("#add")
    page.type(field("id"), "XA")
    page.click("#save")
    page.shows('[aria-invalid="true"]', count=2)
    page.type(field("name"), "Atlantis")
    page.type(field("continent"), "Ocean")
    page.click("#save")
    page.says(field("continent") + " ~ .error", "Oceania")
    page.shows('[aria-invalid="true"]', count=1)
    page.type(field("continent"), "Oceania")
    page.click("#save")
    page.shows("nav a", "countries250")
    page.click(IDS)
    page.click("#delete")
    page.driver.switch_to.alert.accept()
    page.shows("#records", "No records.")
    assert request(f"{bundled}/v1/countries/XA").status == 404


def test_a_stale_write_is_refused(page: Browser, bundled: str, own: str) -> None:
    page.open(f"{bundled}/#countries?id=FR", token=True)
    page.click(IDS)
    page.type(field("name"), "Mine")
    request(f"{bundled}/v1/countries/FR", "PATCH", '{"name":"Theirs"}')
    page.click("#delete")
    page.driver.switch_to.alert.accept()
    page.says("#editor-problem", "has changed")
    page.evaluate("document.getElementById('editor-problem').replaceChildren()")
    page.click("#save")
    page.says("#editor-problem", "has changed")
    page.shows(field("name"), "Mine")
    assert "Theirs" in request(f"{bundled}/v1/countries/FR").text


def test_odd_data_is_shown_and_saved_unchanged(page: Browser, bundled: str, own: str) -> None:
    page.open(f"{own}/#odd", token=True)
    page.shows("th", "id", "2", "price", "__proto__", "area [km2]", "lines", MARKUP)
    page.shows(".record td", "a/b ?#%'é", "9007199254740993", "0.10", "null", "1E3", "a\r\nb", MARKUP)
    page.click(IDS)
    page.type(field("price"), '1,"extra":2')
    page.click("#save")
    page.says(field("price") + " ~ .error", "not JSON")
    page.type(field("price"), "0.20")
    page.type(field("note"), "new")
    page.click("#save")
    page.says("#records", "new")
    assert ODD.replace("old", "new").replace("0.10", "0.20") in request(f"{own}/v1/odd").text
    page.click('[aria-label="Open 9007199254740993"]')
    page.type(field("note"), "bigger")
    page.click("#save")
    page.says("#records", "bigger")
    assert '{"id":9007199254740993,"note":"bigger"}' in request(f"{own}/v1/odd").text
    page.type("#field", "area [km2]")
    page.type("#operand", "1000" + Keys.ENTER)
    page.shows(IDS, "a/b ?#%'é", count=1)


def test_wrapped_and_nested_ids(page: Browser, bundled: str, own: str) -> None:
    for name in ("wrapped", "nested"):
        page.open(f"{own}/#{name}", token=True)
        page.click('[aria-label="Open a1"]')
        page.type(field("note"), "new")
        page.click("#save")
        page.says("#records", "new")
        assert '"note":"new"' in request(f"{own}/v1/{name}/a1").text


def test_wide_and_empty_collections(page: Browser, bundled: str, own: str) -> None:
    page.open(f"{own}/#wide")
    page.says("thead", "261 more fields")
    page.click(IDS)
    page.shows("#members textarea", count=301)
    page.open(f"{own}/#empty", token=True)
    page.click("#add")
    page.click("#save")
    page.type(field("title"), "First")
    page.click("#save")
    page.shows(".record td", "1", "First")


def test_private_collections_need_the_token(page: Browser, bundled: str, own: str) -> None:
    page.open(f"{own}/#secrets")
    page.says("#problem", "once you give the token")
    assert "secrets" not in page.texts("nav")[0]
    page.click("#unlock")
    page.type("#token", "wrong" + Keys.ENTER)
    page.shows("#token-problem", "The token is wrong.")
    page.type("#token", TOKEN + Keys.ENTER)
    page.shows(IDS, "hidden")
    page.says("#curl", "Bearer $SEEDBED_TOKEN")
    assert TOKEN not in page.driver.current_url + page.driver.page_source
    for link, name, mark in [("#snapshot", "secrets.sqlite", b"hidden"), ("#openapi", "openapi.yaml", b"/v1/secrets")]:
        page.click(link)
        eventually((page.downloads / name).exists, True)
        assert mark in (page.downloads / name).read_bytes()
    page.click("#unlock")
    page.shows(IDS, count=0)


def test_fits_each_screen_in_each_scheme(page: Browser, bundled: str, own: str) -> None:
    folder = Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    for device, width in [("desktop", 1100), ("phone", 375)]:
        for scheme, background in [("light", "rgb(255, 255, 255)"), ("dark", "rgb(21, 24, 22)")]:
            page.open(f"{bundled}/#prayer-lists", token=True, width=width, scheme=scheme)
            assert page.evaluate("getComputedStyle(document.body).backgroundColor") == background
            page.click(".toggle")
            page.click(".branch .toggle")
            assert page.evaluate("document.documentElement.scrollWidth") == width
            page.driver.save_screenshot(f"{folder}/{device}-{scheme}.png")
            page.click(IDS)
            page.type(field("weekdays"), "[9]")
            page.click("#save")
            page.shows('[aria-invalid="true"]', "[9]")
            page.driver.save_screenshot(f"{folder}/{device}-{scheme}-editor.png")


def test_edits_show_behind_a_caching_proxy(page: Browser, bundled: str, own: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "notes.json").write_text('[{"id":1,"note":"old"},{"id":2,"note":"other"}]')
        Path(folder, "seedbed.json").write_text('{"collections":{"notes":{"cacheSeconds":600}}}')
        with serve(folder, "--base-path", "/api") as direct, behind_nginx(direct) as proxied:
            page.open(f"{proxied}/api/#notes?limit=1")
            page.shows(".record td", "1", "old")
            page.open(f"{proxied}/api/#notes?limit=1", token=True)
            page.click(IDS)
            page.type(field("note"), "new")
            page.click("#save")
            page.shows(".record td", "1", "new")
            page.click("#unlock")
            page.shows("#unlock", "Token…")
            page.driver.refresh()
            page.shows(".record td", "1", "new")
            page.click("#next")
            page.shows(".record td", "2", "other")
            page.says("#curl", f"{proxied}/api/v1/notes")


def test_no_script_failed_or_broke_the_policy(page: Browser, bundled: str, own: str) -> None:
    assert (faults := page.faults()) == [], faults


if __name__ == "__main__":
    tests = [test for name, test in globals().items() if name.startswith("test_")]
    # The screenshots come first, while the data is as seeded.
    tests.sort(key=lambda test: test is not test_fits_each_screen_in_each_scheme)
    with tempfile.TemporaryDirectory() as work, serve() as first, serve(write_seeds(Path(work, "seeds"))) as second:
        browser = Browser(Path(work))
        with browser.driver:
            run(tests, browser, first, second)
