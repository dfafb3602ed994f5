"""Drive the system's Firefox over WebDriver BiDi, since Playwright can drive only a build of its own.

The page has a part of Playwright's API, so that one test runs in both browsers. Outside pytest:

    with Firefox() as browser, browser.new_page() as page:
        page.goto("file:///path/to/report/index.html")
        page.screenshot(path="league.png", full_page=True)
"""

import base64
import contextlib
import itertools
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from tests.support import wait_until
from tests.support.browsers.server import HOST

TIMEOUT = 20
START_TIMEOUT = 60

# Remote control already turns off most of Firefox's own network traffic. These settings make sure of it.
PREFERENCES = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    # HOST is reached by plain http, with no proxy, no DNS over https and no attempt at https first.
    "network.dns.localDomains": HOST,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "dom.security.https_first": False,
    # As in Playwright's Chromium: going back loads the page again, and scroll bars take no room.
    "browser.sessionhistory.max_total_viewers": 0,
    "ui.useOverlayScrollbars": 1,
    # A headless Firefox reports no pointer at all. The value 6 means a mouse: it is precise, and it can hover.
    "ui.primaryPointerCapabilities": 6,
    "ui.allPointerCapabilities": 6,
}

# These are WebDriver's codes for the keys that have a name.
KEYS = {
    "Backspace": "\ue003",
    "Tab": "\ue004",
    "Enter": "\ue006",
    "Shift": "\ue008",
    "Control": "\ue009",
    "Alt": "\ue00a",
    "Escape": "\ue00c",
    "Space": " ",
    "PageUp": "\ue00e",
    "PageDown": "\ue00f",
    "End": "\ue010",
    "Home": "\ue011",
    "ArrowLeft": "\ue012",
    "ArrowUp": "\ue013",
    "ArrowRight": "\ue014",
    "ArrowDown": "\ue015",
    "Delete": "\ue017",
    "Meta": "\ue03d",
}

# This script returns the middle of an element, if a click there would reach it. A wrapped link has several boxes.
CLICK_POINT = """css => {
    const element = document.querySelector(css);
    if (!element || element.matches(":disabled")) return null;
    for (const scroll of [false, true]) {
        if (scroll) element.scrollIntoView({block: "center", inline: "center", behavior: "instant"});
        for (const box of element.getClientRects()) {
            const x = Math.floor(box.left + box.width / 2), y = Math.floor(box.top + box.height / 2);
            if (element.contains(document.elementFromPoint(x, y))) return {x, y};
        }
    }
}"""


class FirefoxError(Exception):
    """Firefox refused a command, or a script threw."""


def find_firefox():
    return shutil.which("firefox-esr") or shutil.which("firefox")


class Firefox:
    """A headless Firefox with a new profile runs until the `with` block ends."""

    def __enter__(self):
        from websockets.sync.client import connect  # Tests that need no browser run without it.

        self.listeners = []
        self._ids = itertools.count()
        with contextlib.ExitStack() as stack:
            profile = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
            address = self._start(profile, stack)
            self._socket = stack.enter_context(connect(address, proxy=None, max_size=None, ping_interval=None))
            capabilities = {"alwaysMatch": {"unhandledPromptBehavior": {"default": "dismiss"}}}
            self.send("session.new", timeout=START_TIMEOUT, capabilities=capabilities)
            self.send("session.subscribe", events=["browsingContext", "log", "network"])
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *error):
        self._cleanup.close()

    def _start(self, profile, stack):
        program = find_firefox()
        if program is None:
            raise FirefoxError("There is no `firefox-esr` or `firefox` on PATH.")
        lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items()]
        (profile / "user.js").write_text("".join(lines))
        log = profile / "output.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"],
                # A release build ignores services.settings.server without the second of these.
                env=os.environ | {"HOME": str(profile), "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        stack.callback(process.wait)
        stack.callback(process.kill)  # The profile is not worth saving, and its children end with it.

        def listening():
            if process.poll() is not None:
                raise FirefoxError(f"Firefox ended as it started:\n{log.read_text()}")
            return re.search(r"BiDi listening on (\S+)\n", log.read_text())

        return wait_until(listening, START_TIMEOUT, "Firefox to start")[1] + "/session"

    def send(self, method, timeout=TIMEOUT, **params):
        """Send a command, and return its result. The events that arrive before the result go to the listeners."""
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        deadline = time.monotonic() + timeout
        while True:
            message = json.loads(self._socket.recv(deadline - time.monotonic()))
            if message["type"] == "event":
                for listener in self.listeners:
                    listener(message["method"], message["params"])
            elif message["id"] == number:
                if message["type"] == "error":
                    raise FirefoxError(f"{method}: {message['error']}: {message['message']}")
                return message["result"]

    def new_page(self):
        return Page(self)


class Page:
    """A page is a tab with its own storage. A selector is plain CSS, and means the first element that it matches."""

    def __init__(self, browser):
        self.problems = []  # These are console messages, uncaught errors, dialogs and failed responses.
        self.requests = []
        self.keyboard = Keyboard(self)
        self._browser = browser
        self._navigation = None
        self._loads = 0
        self._user = browser.send("browser.createUserContext")["userContext"]
        self._context = browser.send("browsingContext.create", type="tab", userContext=self._user)["context"]
        self.set_viewport_size({"width": 1280, "height": 720})
        browser.listeners.append(self._handle_event)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()

    def close(self):
        try:
            self._settle()  # Firefox reports errors a moment after they happen.
        finally:
            self._browser.listeners.remove(self._handle_event)
            self._browser.send("browser.removeUserContext", userContext=self._user)

    @property
    def url(self):
        return self.evaluate("location.href")

    def goto(self, url):
        self._send("browsingContext.navigate", url=url, wait="complete")

    def go_back(self):
        url, loads = self.url, self._loads
        self._send("browsingContext.traverseHistory", delta=-1)
        wait_until(
            lambda: self._poll("location.href") not in (None, url) or self._loads > loads, TIMEOUT, "the page before"
        )
        self.wait_for_function("document.readyState === 'complete'")

    def set_viewport_size(self, viewport_size):
        self._send("browsingContext.setViewport", viewport=viewport_size)

    def evaluate(self, expression, arg=None):
        # The source is not given to eval(), which a page's Content-Security-Policy may forbid.
        source = f"""(async () => {{
            const value = ({expression.strip().rstrip(";")}\n);
            return JSON.stringify(await (typeof value === "function" ? value({json.dumps(arg)}) : value));
        }})()"""
        reply = self._browser.send(
            "script.evaluate",
            expression=source,
            target={"context": self._context},
            awaitPromise=True,
            userActivation=True,
        )
        if reply["type"] == "exception":
            raise FirefoxError(reply["exceptionDetails"]["text"])
        return json.loads(reply["result"].get("value", "null"))

    def wait_for_function(self, expression, *, arg=None):
        # JavaScript decides what is true: to Python, an element or an empty array would be false.
        test = f"""async arg => {{
            const value = ({expression.strip().rstrip(";")}\n);
            return Boolean(await (typeof value === "function" ? value(arg) : value));
        }}"""
        wait_until(lambda: self._poll(test, arg), TIMEOUT, expression)

    def click(self, selector):
        point = wait_until(lambda: self._poll(CLICK_POINT, selector), TIMEOUT, f"{selector} to be clickable")
        press = [{"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        self._act("pointer", [{"type": "pointerMove", **point}, *press])

    def set_input_files(self, selector, path):
        locator = {"type": "css", "value": selector}
        element = self._send("browsingContext.locateNodes", locator=locator)["nodes"][0]
        self._send("input.setFiles", element={"sharedId": element["sharedId"]}, files=[str(path)])

    def inner_text(self, selector):
        return self._property(selector, "innerText")

    def input_value(self, selector):
        return self._property(selector, "value")

    def screenshot(self, *, path=None, full_page=False):
        reply = self._send("browsingContext.captureScreenshot", origin="document" if full_page else "viewport")
        image = base64.b64decode(reply["data"])
        if path is not None:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).write_bytes(image)
        return image

    def _send(self, method, **params):
        return self._browser.send(method, context=self._context, **params)

    def _property(self, selector, name):
        self.wait_for_function(f"document.querySelector({json.dumps(selector)})")
        return self.evaluate("([css, name]) => document.querySelector(css)[name]", [selector, name])

    def _poll(self, expression, arg=None):
        """Evaluate an expression, but return None if the page was left while the script ran."""
        try:
            return self.evaluate(expression, arg)
        except FirefoxError as error:
            if str(error).startswith("script.evaluate:"):  # The script itself did not throw.
                return None
            raise

    def _act(self, device, actions):
        self._send("input.performActions", actions=[{"type": device, "id": device, "actions": actions}])
        self._settle()

    def _settle(self):
        """Let the page run what is queued, and wait for any navigation that this starts."""
        pause = "new Promise(done => requestAnimationFrame(() => setTimeout(done, 0, true)))"
        wait_until(lambda: self._poll(pause) and self._navigation is None, TIMEOUT, "the page to load")

    def _handle_event(self, event, details):
        if details.get("source", details).get("context") != self._context:
            return
        match event.partition(".")[2]:
            case "entryAdded":
                self.problems.append(details["text"])
            case "userPromptOpened":
                self.problems.append(details["message"])
            case "beforeRequestSent" if not details["request"]["url"].startswith("data:"):
                self.requests.append(details["request"]["url"])
            case "responseCompleted" if details["response"]["status"] >= 400:  # Chromium writes these to its console.
                self.problems.append(f"{details['response']['status']}: {details['request']['url']}")
            case "navigationStarted":
                self._navigation = details["navigation"]
            case "load":
                self._navigation = None
                self._loads += 1
            case "fragmentNavigated" | "navigationFailed" | "navigationAborted" | "downloadWillBegin":
                if details["navigation"] == self._navigation:
                    self._navigation = None


class Keyboard:
    def __init__(self, page):
        self._page = page

    def press(self, key):
        names = re.split(r"(?<=\w)\+", key)  # "+" is a key too.
        if unknown := [name for name in names if len(name) != 1 and name not in KEYS]:
            raise ValueError(f"Unknown key: {unknown[0]}")
        codes = [KEYS.get(name, name) for name in names]
        down = [{"type": "keyDown", "value": code} for code in codes]
        up = [{"type": "keyUp", "value": code} for code in reversed(codes)]
        self._page._act("key", down + up)

    def type(self, text):
        for character in text:
            self.press("Enter" if character == "\n" else character)
