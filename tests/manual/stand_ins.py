"""The commands that no test can run as written, each with the nearest check that it can make."""

import re
import subprocess
import sys
from importlib.util import find_spec

from manual.samples import words
from servers import ROOT


def _succeeds(*command):
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def make_knows_it(command):
    _succeeds("make", "--dry-run", *words(command)[1:])
    for part in re.findall(r"ONLY=(\w+)", command):
        assert find_spec(f"benchmarks.{part}")


def the_module_is_a_program(command):
    module = re.search(r"-m (\S+)", command)[1]
    found = find_spec(module)
    assert found, module
    if found.submodule_search_locations:
        assert find_spec(f"{module}.__main__")
    else:
        assert '__name__ == "__main__"' in found.loader.get_source(module)


def ray_accepts_it(command):
    """Ray parses the arguments, and the command is not invoked."""
    script = (
        "import sys; from ray.scripts.scripts import cli; _, name, *rest = sys.argv\n"
        "print(cli.commands[name].make_context(name, rest).params['cluster_config_file'])"
    )
    file = _succeeds(sys.executable, "-c", script, *words(command.split("&")[0])[1:])
    assert (ROOT / file.strip()).is_file()


def ssh_accepts_it(command):
    """With -G, it prints its settings and connects to nothing."""
    assert "localforward" in _succeeds("ssh", "-G", "-F", "none", *words(command.split("&")[0])[1:])


def pip_would_install_nothing_more(command):
    offline = "--dry-run", "--no-index", "--no-build-isolation"
    shown = _succeeds(sys.executable, "-m", *words(command), *offline)
    assert re.search(r"Would install glassward-\S+$", shown.strip())


STAND_INS = {
    # They rebuild the environment that the tests run in, run these tests, or take up to 40 minutes.
    # test_install.py runs the demo itself.
    r"make (setup|demo|test|bench|cluster-files)\b": make_knows_it,
    # Minutes of measuring, on an idle machine.
    r"(\w+=\S+ )*python -m benchmarks\b": the_module_is_a_program,
    # They need an AWS account. cluster/test_cluster_file.py validates the file.
    r"ray (up|dashboard) ": ray_accepts_it,
    # It needs a second machine.
    r"ssh ": ssh_accepts_it,
    # It would change the environment that the tests run in.
    r"pip install ": pip_would_install_nothing_more,
}


def matching(table, command):
    return next((way for pattern, way in table.items() if re.match(pattern, command)), None)
