"""Debian's Chromium, used as a person would use it."""

from pathlib import Path

from selenium.webdriver import Chrome, ChromeOptions
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

from harness import TOKEN, eventually


class Browser:
    def __init__(self, folder: Path) -> None:
        self.downloads = folder / "downloads"
        options = ChromeOptions()
        # Chromium's sandbox refuses to run as root. The resolver rule keeps the browser to loopback.
        for flag in ["headless", "no-sandbox", "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]:
            options.add_argument(f"--{flag}")
        options.add_experimental_option("prefs", {"download.default_directory": str(self.downloads)})
        self.driver = Chrome(service=Service("/usr/bin/chromedriver"), options=options)

    def open(
        self, url: str, *, token: bool = False, width: int = 1100, height: int = 680, scheme: str = "light"
    ) -> None:
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        self.driver.get(url.partition("#")[0])
        self.evaluate("sessionStorage.clear()")
        self.driver.refresh()
        self.shows('#records[aria-busy="false"]', count=1)
        if token:
            self.click("#unlock")
            self.type("#token", TOKEN + Keys.ENTER)
            self.shows("#unlock", "Forget token")
        self.driver.get(url)
        self.driver.refresh()
        self.shows('#records[aria-busy="false"]', count=1)

    def evaluate(self, expression: str, *arguments: object) -> object:
        return self.driver.execute_script(f"return {expression}", *arguments)

    def texts(self, selector: str) -> list[str]:
        """The text, or the typed value, of each match that can be seen."""
        found = self.evaluate(
            "[...document.querySelectorAll(arguments[0])].filter((one) => one.checkVisibility())"
            ".map((one) => (one.matches('input, textarea') ? one.value : one.textContent))",
            selector,
        )
        assert isinstance(found, list)
        return found

    def shows(self, selector: str, *first: str, count: int | None = None) -> None:
        """Waits for the matches to begin with these texts, or to be so many."""
        eventually(lambda: self.texts(selector)[: len(first)], list(first))
        if count is not None:
            eventually(lambda: len(self.texts(selector)), count)

    def says(self, selector: str, words: str) -> None:
        eventually(lambda: words if words in (text := " ".join(self.texts(selector))) else text, words)

    def click(self, selector: str) -> None:
        eventually(lambda: bool(self.texts(selector)), True)
        self.driver.find_element("css selector", selector).click()

    def type(self, selector: str, keys: str) -> None:
        eventually(lambda: bool(self.texts(selector)), True)
        self.driver.find_element("css selector", selector).send_keys(Keys.CONTROL, "a", Keys.NULL, keys)

    def choose(self, selector: str, text: str) -> None:
        eventually(lambda: text in " ".join(self.texts(selector)), True)
        Select(self.driver.find_element("css selector", selector)).select_by_visible_text(text)

    def fill(self, selector: str, value: str) -> None:
        """For a date, whose keys depend on the browser's language."""
        script = "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input', {bubbles: true}))"
        self.driver.execute_script(script, self.driver.find_element("css selector", selector), value)

    def tab_to(self, selector: str) -> None:
        for _ in range(100):
            self.press(Keys.TAB)
            if self.evaluate("document.activeElement.matches(arguments[0])", selector):
                return
        raise AssertionError(f"the keyboard does not reach {selector}")

    def press(self, keys: str) -> None:
        self.driver.switch_to.active_element.send_keys(keys)

    def faults(self) -> list[str]:
        """Script errors and breaches of the policy since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["source"] != "network"]
