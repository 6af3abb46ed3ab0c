"""Following a page as a reader would: every sample, in order, in one folder."""

import json
import os
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack, chdir
from itertools import groupby
from pathlib import Path
from unittest.mock import patch

import psutil
import requests
import yaml
from builders import TINY, InProcess, only_svg
from manual.samples import blocks, words
from manual.stand_ins import STAND_INS, matching
from servers import BIN, ROOT, answers, end, free_port, wait_for
from typer.testing import CliRunner

import glassward
from glassward.cli import app

# What a sample of only some sections of a study is added to.
BASE_STUDY = {"source": {"layout": "tables"}, "outcome": {"builtin": "mortality"}}
_STUDY = [f"--set={key}={json.dumps(value)}" for key, value in TINY.items()]
_AUDIT = [f"--set={each}" for each in ("folds=2", "replicates=20", "learner_replicates=20")]
_SAVE_ENVIRONMENT = "import json, os, sys; json.dump(dict(os.environ), open(sys.argv[1], 'w'))"


class Reader(ExitStack):
    """`shown` gathers what the samples print. Servers that they start end with the block."""

    def __init__(self, folder, mirror=None, nodes=None):
        super().__init__()
        self.folder, self.mirror, self.nodes = folder, mirror, nodes
        self.shown, self.blanks = "", {}
        self.environment = os.environ | {
            "HOME": str(folder),
            "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
            "COLUMNS": "200",
            "no_proxy": "127.0.0.1",
        }
        self.environment.pop("MLFLOW_TRACKING_URI", None)

    def follow(self, page):
        for language, run in groupby(blocks(page), lambda block: block.language):
            if language == "python":  # neighbours share their variables
                self._call(sys.executable, "-c", "\n".join(block.text for block in run))
                continue
            for block in run:
                if block.file:
                    (path := self.folder / block.file).parent.mkdir(exist_ok=True)
                    path.write_text(block.text, encoding="utf-8")
                elif language == "yaml":
                    self._check_sections(yaml.safe_load(block.text))
                for command in block.commands:
                    self._type(command)

    def _type(self, command):
        if stand_in := matching(STAND_INS, command):
            stand_in(command)
            return
        for blank, value in self.blanks.items():
            command = re.sub(blank, value, command)
        matching(WAYS, command)(self, command)
        for name in re.findall(r"(?:--out|--to|>) (?!s3:)(\S+)", command):
            path = self.folder / name
            assert any(path.iterdir()) if path.is_dir() else path.stat().st_size, command

    def _call(self, *command, **options):
        options = {"cwd": self.folder, "env": self.environment} | options
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        done = subprocess.run(command, timeout=1800, check=False, **pipes, **options)
        assert done.returncode == 0 and "Traceback" not in done.stdout, (command, done.stdout)
        self.shown += done.stdout

    def _check_sections(self, sections):
        checked = glassward.check(BASE_STUDY | sections, self.folder / "my-tables")
        assert checked.shortage is None

    def as_written(self, command):
        self._call("bash", "-ec", command)

    def keeping_variables(self, command):
        saved = self.folder / ".environment"
        self.as_written(f"{command}\n{shlex.join(['python', '-c', _SAVE_ENVIRONMENT, str(saved)])}")
        self.environment = json.loads(saved.read_bytes())

    def from_the_mirror(self, command):
        assert self.mirror
        self.as_written(shlex.join([*words(command), "--mirror", self.mirror]))

    def briefly(self, command):
        """With `preset=quick` and still smaller budgets, and a plain loop in Ray's place."""
        _, name, *arguments = words(command)
        with (
            chdir(self.folder),
            patch.dict(os.environ, self.environment, clear=True),
            patch(f"glassward.commands.{name}.cluster_for", InProcess),
            only_svg(),
        ):
            arguments = [name, *(_STUDY if name == "run" else _AUDIT), *arguments]
            done = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert done.exit_code == 0, done.output
        self.shown += done.output

    def on_the_cluster(self, command):
        """With the budgets of `briefly`."""
        address = {"RAY_API_SERVER_ADDRESS": f"http://127.0.0.1:{self.nodes.dashboard}"}
        self._call(*words(command), *_STUDY, cwd=ROOT, env=self.nodes.environment | address)

    def as_a_server(self, command):
        port = free_port()
        command = ["bash", "-c", f"exec {command} --port {port}"]
        server = psutil.Popen(command, cwd=self.folder, env=self.environment)
        self.callback(end, server, grace=0)
        wait_for(lambda: answers(port) or server.poll() is not None, 180, "the server")
        assert requests.get(f"http://127.0.0.1:{port}/health", timeout=180).ok
        self.address = f"http://127.0.0.1:{port}"

    def as_the_team_server(self, command):
        self.as_a_server(command.replace("mlflow/", f"{shlex.quote(str(ROOT))}/mlflow/", 1))
        folder = Path(words(command)[-1].replace("~", str(self.folder)))
        self.blanks = {
            "http://127.0.0.1:5000": self.address,
            "=NAME": "=admin",
            "=PASSWORD": f"={(folder / 'admin-password').read_text()}",
        }


# The first that matches counts.
WAYS = {
    r"glassward fetch ": Reader.from_the_mirror,
    r"glassward run .*preset=quick": Reader.as_written,
    r"glassward (run|attribute) ": Reader.briefly,
    r"glassward ui$": Reader.as_a_server,
    r"glassward |cp ": Reader.as_written,
    r"(source|export) ": Reader.keeping_variables,
    r"python mlflow/serve.py ": Reader.as_the_team_server,
    r"ray job submit ": Reader.on_the_cluster,
}
