"""A command as the network sees it."""

import re
import shutil
import sys
import time
from contextlib import suppress

import psutil


def listening(process):
    found = set()
    for each in [process, *process.children(recursive=True)]:
        try:
            found |= {c.laddr.ip for c in each.net_connections() if c.status == psutil.CONN_LISTEN}
        except psutil.Error:
            continue
    return found


def is_loopback(address):
    return address.removeprefix("::ffff:").startswith("127.") or address == "::1"


def watch(folder, *arguments):
    """Run a command in `folder`. Returns its processes' titles, and the addresses that they
    listened on or, where there is strace, connected to."""
    words = [sys.executable, "-m", "glassward", *arguments]
    if traced := shutil.which("strace"):
        words = ["strace", "-fqq", "--seccomp-bpf", "-e", "trace=connect", "-o", "trace", *words]
    process, addresses, started, titles = psutil.Popen(words, cwd=folder), set(), set(), set()
    while process.poll() is None:
        with suppress(psutil.Error):
            addresses |= listening(process)
            started |= set(family := process.children(recursive=True))
            titles |= {"".join(each.cmdline()[:1]) for each in family}
        time.sleep(1)
    assert process.returncode == 0
    assert psutil.wait_procs(started, timeout=10)[1] == []
    assert addresses
    if traced:
        trace = (folder / "trace").read_text()
        called = re.findall(r'inet_(?:addr\(|pton\(AF_INET6, )"(.*?)"', trace)
        assert called
        addresses |= set(called)
    return " ".join(titles), addresses
