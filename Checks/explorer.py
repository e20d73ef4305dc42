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


def site(n: int) -> dict[str, object]:
    return {
        "id": n,
        "kind": "camp" if n % 3 else "hut",
        "name": f"Site {n}",
        "beds": n * 3,
        "open": n % 2 == 0,
        "since": f"{2020 + n // 50}-05-17",
        "checked": "2027-01-02T10:00:00.5+02:00",
        "region_id": 2 - n % 2,
        "note": None if n < 100 else "Far",
        "web": "javascript:alert(1)" if n == 2 else f"https://example.com/{n}",
        "lat": 58 + n * 37 % 100 / 10,
        "lon": 5 + n / 10,
    }


def write_seeds(folder: Path) -> str:
    collections = {
        "many": {"readOnly": True, "generate": {"count": MANY, "record": {"name": "Row {n}", "n": "{n}"}}},
        "odd": {},
        "wide": {},
        "regions": {},
        "sites": {
            "additionalProperties": True,
            "fields": {"kind": {"enum": ["camp", "hut"]}, "region_id": {"references": "regions"}},
        },
        "wrapped": {},
        "nested": {"id": "meta.code"},
        "secrets": {"private": True},
        "empty": {"fields": {"title": {"type": "string", "required": True}}},
    }
    files = {
        "seedbed": json.dumps({"collections": collections}),
        "odd": f'[{ODD},{{"id":9007199254740993,"note":"big"}}]',
        "wide": json.dumps([{f"field {n}": n for n in range(300)}]),
        "regions": '[{"id":1,"name":"North"},{"id":2,"name":"South"}]',
        "sites": json.dumps([site(n) for n in range(1, 121)]),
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
    return f'#members .value > [aria-label="{key}"]'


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
    page.shows("#status", "1 to 50 of 249")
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


def test_pages(page: Browser, bundled: str, own: str) -> None:
    page.open(f"{own}/#many")
    for control, first in [("#next", "51"), ("#next", "101"), ("#previous", "51"), ("#first", "1"), ("#next", "51")]:
        page.evaluate("document.getElementById('records').scrollTo(0, 900)")
        page.click(control)
        page.shows(IDS, first, count=50)
        eventually(lambda: page.evaluate("document.getElementById('records').scrollTop"), 0)
    page.open(page.driver.current_url)
    page.shows("#status", f"51 to 100 of {MANY:,}")
    page.click("#last:enabled")
    page.shows("#status", f"{MANY - 49:,} to {MANY:,} of {MANY:,}")
    page.choose("#summarized", "n")
    eventually(lambda: sum(int(count.replace(",", "")) for count in page.texts("#bars small")), MANY)
    page.type("#q", f"row {MANY - 1}")
    page.shows("[role=option] span", f"Row {MANY - 1}")
    page.type("#q", f"row {MANY}" + Keys.ENTER)
    page.shows(IDS, str(MANY), count=1)


def test_works_by_keyboard(page: Browser, bundled: str, own: str) -> None:
    page.open(bundled, token=True)
    page.press("/")
    page.press("reunion" + Keys.ENTER)
    page.shows(IDS, "RE", count=1)
    page.tab_to(IDS)
    page.press(Keys.ENTER)
    page.shows("#editor-title", "countries / RE")
    page.press(Keys.END + "!")
    page.press(Keys.CONTROL + Keys.ENTER)
    page.says("#records", "Réunion!")
    assert page.evaluate("document.activeElement.textContent") == "RE"
    page.press("/")
    page.type("#q", Keys.BACKSPACE + Keys.ENTER)
    page.shows("#bars small", count=7)
    page.tab_to("#bar-Oceania")
    page.press(Keys.ENTER)
    page.shows("#filters button", "continent = Oceania ×")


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
    page.click("#save")
    page.says("#editor-problem", "at least one field")
    page.type(field("id"), "XA")
    page.click("#save")
    page.shows('[aria-invalid="true"]', count=2)
    page.type(field("name"), "Atlantis")
    page.click("#save")
    page.says(field("continent") + " ~ .error", "required")
    page.shows('[aria-invalid="true"]', count=1)
    page.choose(field("continent"), "Oceania")
    page.click("#save")
    page.shows("nav a", "countries250")
    page.shows("#notice", "Added Atlantis.")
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
    page.press(Keys.ESCAPE)
    page.driver.switch_to.alert.accept()
    assert "Theirs" in request(f"{bundled}/v1/countries/FR").text


def test_odd_data_is_shown_and_saved_unchanged(page: Browser, bundled: str, own: str) -> None:
    page.open(f"{own}/#odd", token=True)
    page.shows("th", "id", "2", "price", "__proto__", "area [km2]", "lines", MARKUP)
    page.shows(".record td", "a/b ?#%'é", "9007199254740993", "0.10", "null", "1E3", "a\r\nb", MARKUP)
    page.click(IDS)
    page.choose('[aria-label="Type of price"]', "JSON")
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


def test_each_kind_of_field_has_its_input(page: Browser, bundled: str, own: str) -> None:
    page.open(f"{own}/#sites/119", token=True)
    page.shows(field("checked"), "2027-01-02T08:00")
    for kind in ("JSON", "time (UTC)"):
        page.choose('[aria-label="Type of checked"]', kind)
    page.type(field("note"), Keys.BACKSPACE)
    page.click("#save")
    page.shows("#editor", count=0)
    assert json.loads(request(f"{own}/v1/sites/119").text) == site(119) | {"note": None}

    page.open(f"{own}/#sites/5", token=True)
    page.type(field("note"), "Ann")
    page.type(field("beds"), "4,50")
    page.click("#save")
    page.says(field("beds") + " ~ .error", "Type a number")
    page.type(field("beds"), "016")
    page.click(field("open"))
    page.choose(field("kind"), "hut")
    page.fill(field("since"), "2021-12-25")
    page.fill(field("checked"), "2027-03-04T05:06")
    page.type(field("region_id"), "sou")
    page.shows("#members [role=option] span", "South")
    page.press(Keys.DOWN + Keys.ENTER)
    page.click("#save")
    page.shows("#editor", count=0)
    changes = {"note": "Ann", "beds": 16, "open": True, "kind": "hut", "since": "2021-12-25", "region_id": 2}
    assert json.loads(request(f"{own}/v1/sites/5").text) == site(5) | changes | {"checked": "2027-03-04T05:06:00Z"}
    for n in (5, 119):
        request(f"{own}/v1/sites/{n}", "PUT", json.dumps(site(n)))


def test_a_record_has_a_url_and_keeps_unsaved_edits(page: Browser, bundled: str, own: str) -> None:
    page.open(f"{own}/#sites?kind=hut", token=True)
    page.click(IDS)
    page.shows("#editor-title", "sites / 3")
    assert page.driver.current_url == f"{own}/#sites/3"
    page.type(field("name"), "Mine")
    for leave in (lambda: page.press(Keys.ESCAPE), lambda: page.click("#close-editor"), page.driver.back):
        leave()
        page.driver.switch_to.alert.dismiss()
        page.shows(field("name"), "Mine")
    page.type(field("name"), "Site 3" + Keys.ESCAPE)
    page.shows("#editor", count=0)
    eventually(lambda: page.driver.current_url, f"{own}/#sites?kind=hut")
    page.open(f"{own}/#sites/999")
    page.says("#problem", "no record")


def test_links_and_columns_that_stay(page: Browser, bundled: str, own: str) -> None:
    page.open(f"{own}/#sites?limit=2", width=375)
    page.shows("th", "id", "name", "kind")
    page.shows(".record .reference", "North", "South")
    links = page.evaluate("[...document.querySelectorAll('.record a:not(.id)')].map((a) => a.getAttribute('href'))")
    assert links == ["#regions/1", "https://example.com/1", "#regions/2"], links
    places = "[...document.querySelector('.record').cells].slice(0, 3).map((td) => td.getBoundingClientRect().left)"
    before = page.evaluate(places)
    page.evaluate("document.getElementById('records').scrollTo(300, 0)")
    after = page.evaluate(places)
    assert isinstance(before, list) and after == [before[0], before[1], before[2] - 300], (before, after)
    page.evaluate("document.querySelector('[href=\"#regions/2\"]').click()")
    page.shows("#editor-title", "regions / 2")


def test_bars_filter_and_csv_has_the_view(page: Browser, bundled: str, own: str) -> None:
    page.open(f"{own}/#sites?fields=id,beds&sort=-beds")
    page.shows(".bar", "camp80", "hut40", count=2)
    page.click("#bar-hut")
    page.shows("#status", "1 to 40 of 40")
    page.choose("#summarized", "beds")
    page.shows(".bar", "0 to 495", "50 to 996", count=8)
    page.click(".bar:last-child")
    page.shows(IDS, "120", "117", count=2)
    page.click("#csv")
    eventually((page.downloads / "sites.csv").exists, True)
    assert (page.downloads / "sites.csv").read_text("utf-8-sig") == "id,beds\n120,360\n117,351\n"


def test_dates_are_counted_by_year(page: Browser, bundled: str, own: str) -> None:
    page.open(f"{own}/#sites")
    page.choose("#summarized", "since")
    page.shows(".bar", "202049", "202150", "202221", count=3)
    page.click("#bar-2022")
    page.shows("#status", "1 to 21 of 21")


def test_filters_on_one_field_add_up(page: Browser, bundled: str, own: str) -> None:
    page.open(f"{own}/#sites?beds__gte=57")
    page.choose("#summarized", "beds")
    page.shows(".bar", "50 to 9915")
    page.click(".bar")
    page.shows("#status", "1 to 15 of 15")


def test_the_plot_has_north_up_and_opens_records(page: Browser, bundled: str, own: str) -> None:
    page.open(f"{own}/#sites?id__in=1,2,3")
    page.click("#plot")
    page.shows("#status", "3 places")
    heights = page.evaluate("[...document.querySelectorAll('circle')].map((dot) => dot.cy.baseVal.value)")
    assert isinstance(heights, list) and heights[1] < heights[0] < heights[2]
    page.driver.find_element("css selector", "circle").click()
    page.shows("#editor-title", "sites / 1")


def test_language_and_suggestions(page: Browser, bundled: str, own: str) -> None:
    page.open(f"{bundled}/#countries?continent=Europe&sort=name")
    page.choose("#language", "German")
    page.shows(".record td:nth-child(2)", "Ålandinseln", "Albanien")
    page.type("#q", "schwiez")
    page.shows("[role=option] span", "Schweiz")
    page.press(Keys.DOWN + Keys.ENTER)
    page.shows(field("name"), "Switzerland")


def test_the_table_follows_changes(page: Browser, bundled: str, own: str) -> None:
    page.open(f"{own}/#regions")
    page.type("#q", "half typed")
    for name in ("East", "West"):
        request(f"{own}/v1/regions/3", "PUT", json.dumps({"name": name}))
        page.shows(".record td:nth-child(2)", "North", "South", name)
    request(f"{own}/v1/regions/3", "DELETE")
    page.shows("#status", "1 to 2 of 2")
    page.shows("#q", "half typed")


def test_wrapped_and_nested_ids(page: Browser, bundled: str, own: str) -> None:
    for name in ("wrapped", "nested"):
        page.open(f"{own}/#{name}", token=True)
        page.click('[aria-label="Open a1"]')
        page.type(field("note"), "new")
        page.click("#save")
        page.says("#records", "new")
        assert '"note":"new"' in request(f"{own}/v1/{name}/a1").text
    page.click("#add")
    page.shows(field("meta"), count=1)
    page.shows(field("meta.code"), count=0)


def test_wide_and_empty_collections(page: Browser, bundled: str, own: str) -> None:
    page.open(f"{own}/#wide")
    page.says("thead", "261 more fields")
    page.click(IDS)
    page.shows(".member", count=301)
    page.click("#close-editor")
    page.click("#choose-columns")
    page.click("#no-columns")
    page.click('#columns [value="field 299"]')
    page.click("#show-columns")
    page.shows("th", "id", "field 299", count=2)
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
            page.type(field("weekdays"), Keys.ESCAPE)
            page.driver.switch_to.alert.accept()

            page.open(f"{own}/#sites", token=True, width=width, scheme=scheme)
            if device == "phone":
                page.click("#summary summary")
            page.shows("#bars span", "camp")
            page.driver.save_screenshot(f"{folder}/{device}-{scheme}-values.png")
            page.click("#plot")
            page.choose("#summarized", "beds")
            page.shows("#status", "120 places")
            page.shows("#bars span", "0 to 49")
            assert page.evaluate("document.documentElement.scrollWidth") == width
            page.driver.save_screenshot(f"{folder}/{device}-{scheme}-plot.png")
            page.open(f"{own}/#sites/2", token=True, width=width, scheme=scheme)
            page.says("#members", "South")
            page.driver.save_screenshot(f"{folder}/{device}-{scheme}-inputs.png")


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
