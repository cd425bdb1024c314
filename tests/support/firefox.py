"""Starts the system's Firefox so that it can reach only loopback. Playwright cannot drive it, but WebDriver BiDi can."""

import json
import os
import subprocess
from contextlib import contextmanager, suppress
from itertools import count

import psutil

from tests.support.server import free_port


class FirefoxTab:
    """`trouble` gathers console messages and script errors."""

    def __init__(self, socket):
        self._socket, self._ids, self.trouble = socket, count(1), []
        self._ask("session.new", capabilities={})
        self._context = self._ask("browsingContext.create", type="tab")["context"]
        self._ask("session.subscribe", events=["log.entryAdded"], contexts=[self._context])

    def _ask(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        while (message := json.loads(self._socket.recv()))["type"] == "event":
            self.trouble.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def wait_for_trouble(self):
        """A message may come later than the answer to what caused it."""
        if not self.trouble:
            self.trouble.append(json.loads(self._socket.recv(timeout=60))["params"]["text"])
        return self.trouble

    def load(self, path):
        self._ask("browsingContext.navigate", context=self._context, url=path.resolve().as_uri(), wait="complete")

    def evaluate(self, function, argument=None):
        expression = f"Promise.resolve(({function})({json.dumps(argument)})).then(JSON.stringify)"
        answer = self._ask(
            "script.evaluate", expression=expression, target={"context": self._context}, awaitPromise=True
        )
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])


def _preferences(dead_port):
    """Whatever it would ask of another host goes to a proxy that is not there, and no name is looked up."""
    proxies = {}
    for scheme in ("http", "ssl"):
        proxies |= {f"network.proxy.{scheme}": "127.0.0.1", f"network.proxy.{scheme}_port": dead_port}
    return proxies | {
        "network.proxy.type": 1,
        "network.proxy.allow_bypass": False,
        "network.proxy.failover_direct": False,
        "network.dns.disabled": True,
        "network.trr.mode": 5,
        "network.captive-portal-service.enabled": False,
        "network.connectivity-service.enabled": False,
        "dom.ipc.processPrelaunch.enabled": False,
        "browser.newtabpage.enabled": False,
    }


@contextmanager
def firefox_tab(firefox, profile):
    from websockets.sync.client import connect

    profile.mkdir()
    lines = (
        f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in _preferences(free_port()).items()
    )
    (profile / "user.js").write_text("".join(lines))
    command = [firefox, "--headless", "--no-remote", "--remote-debugging-port=0", "--profile", profile]
    # With this variable, Firefox itself refuses every connection but to loopback.
    environment = os.environ | {"HOME": str(profile), "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"}
    with psutil.Popen(
        command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            address = next(line.split()[-1] for line in process.stderr if "BiDi listening on" in line)
            with connect(f"{address}/session", proxy=None) as socket:
                yield FirefoxTab(socket)
        finally:
            for each in [process, *process.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    each.kill()
