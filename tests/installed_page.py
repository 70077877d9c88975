"""Run by .ci/check-package, outside the checkout: the installed command serves the whole page."""

import json
import re
import subprocess
import sys
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

OPENER = build_opener(ProxyHandler({}), HTTPCookieProcessor())


def fetch(url):
    with OPENER.open(url, timeout=60) as reply:
        return reply.read().decode()


def check(printed):
    page, address = fetch(printed), printed.partition("?")[0]
    assert 'id="r5-none"' in page
    wanted, fetched = set(re.findall(r'"static/(.+?)"', page)), set()
    while wanted - fetched:
        fetched.add(name := min(wanted - fetched))
        wanted.update(re.findall(r'from "\./(.+?)"', fetch(f"{address}static/{name}")))
    assert {"board.css", "board.js", "play.css", "dialogs.css", "pointer.js"} <= fetched
    assert len(json.loads(fetch(f"{address}state"))["game"]["rack"]) == 14
    print(f"The page and its {len(fetched)} files are served.")


command = [Path(sys.executable).with_name("rummikub"), "play", "greedy", "--web", "--port=0"]
with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
    try:
        check(next(line for line in server.stdout if line.startswith("Play at")).split()[2])
    finally:
        server.terminate()
