"""Real Ray nodes and a real S3 server on this machine, each ended by its own process id."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest
from pyarrow import fs

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
# `ray start --address` refuses to run where Ray is kept to loopback, so this starts its node.
WORKER = """
import os, signal, sys
from ray._private.node import Node
from ray._private.parameter import RayParams

given = RayParams(
    gcs_address=sys.argv[1], num_cpus=int(sys.argv[2]), node_ip_address="127.0.0.1",
    object_store_memory=300_000_000, dashboard_agent_listen_port=0, temp_dir=os.getcwd(),
)
node = Node(given)
print("ready", flush=True)
signal.pause()
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(condition, seconds, what):
    end = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < end, f"waited {seconds} s for {what}"
        time.sleep(0.2)
    return found


def answers(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def end(process, grace=15):
    """A process and all that it started."""
    with suppress(psutil.NoSuchProcess):
        family = [process, *process.children(recursive=True)]
        if grace:
            process.terminate()
        for each in psutil.wait_procs(family, timeout=grace)[1]:
            with suppress(psutil.NoSuchProcess):
                each.kill()


@contextmanager
def s3_server(folder):
    """MinIO with the bucket `icu`, and this process's environment pointed at it."""
    if not shutil.which("minio"):
        pytest.skip("needs the minio server")
    port, secret = free_port(), secrets.token_hex(12)
    settings = {"MINIO_ROOT_USER": "tests", "MINIO_ROOT_PASSWORD": secret, "HOME": str(folder)}
    settings |= dict.fromkeys(("MINIO_UPDATE", "MINIO_BROWSER"), "off")
    (folder / "disk" / "icu").mkdir(parents=True)
    words = ["minio", "server", "--quiet", "--address", f"127.0.0.1:{port}", folder / "disk"]
    server = psutil.Popen(words, env=os.environ | settings, stderr=subprocess.DEVNULL)
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{port}")
            patch.setenv("AWS_ACCESS_KEY_ID", "tests")
            patch.setenv("AWS_SECRET_ACCESS_KEY", secret)
            patch.setenv("AWS_DEFAULT_REGION", "us-east-1")
            patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
            patch.delenv("AWS_SESSION_TOKEN", raising=False)
            wait_for(lambda: answers(port), 30, "the S3 server")
            yield server
    finally:
        end(server)


def uploaded(folder, url):
    fs.copy_files(str(folder), url)
    return url


def downloaded(url, folder):
    store, key = fs.FileSystem.from_uri(url)
    for each in store.get_file_info(fs.FileSelector(key, recursive=True)):
        if each.is_file:
            path = folder / Path(each.path).relative_to(key)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(store.open_input_stream(each.path, None).read())
    return folder


class Nodes(ExitStack):
    """A head without CPUs. Every node has a temporary folder of its own."""

    def __init__(self, *options, port=None, **environment):
        super().__init__()
        self.options, self.port, self.dashboard = options, port or free_port(), free_port()
        self.environment, self.processes = environment, []

    def __enter__(self):
        super().__enter__()
        self.folder = Path(self.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
        # Without this file in its home, a head asks the cloud metadata addresses where it runs.
        (self.folder / "ray_bootstrap_config.yaml").write_text("{}")
        self.environment = os.environ | self.environment
        self.environment |= {
            "HOME": str(self.folder),
            "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "",
        }
        self.environment.pop("MLFLOW_TRACKING_URI", None)
        self.address = f"127.0.0.1:{self.port}"
        try:
            words = [BIN / "ray", "start", "--head", "--block", "--num-cpus=0", *self.options]
            words += [f"--port={self.port}", f"--dashboard-port={self.dashboard}"]
            words += [f"--temp-dir={self.folder}/ray", "--object-store-memory=300000000"]
            ports = ("ray-client-server", "dashboard-agent-listen")
            words += [f"--{name}-port={free_port()}" for name in ports]
            self._start([*words, "--min-worker-port=0", "--max-worker-port=0"], "--block")
        except BaseException:
            self.close()
            raise
        return self

    def add(self, cpus):
        return self._start([sys.executable, "-c", WORKER, self.address, str(cpus)], "ready")

    def _start(self, words, ready):
        (own := self.folder / f"node{len(self.processes)}").mkdir()
        with (log := own / "log").open("w") as file:
            environment = self.environment | {"TMPDIR": str(own)}
            node = psutil.Popen(words, env=environment, cwd=own, stdout=file, stderr=file)
        self.callback(end, node)
        self.processes.append(node)
        wait_for(lambda: ready in log.read_text() or node.poll() is not None, 120, "a node")
        assert node.poll() is None, log.read_text()
        return node

    def submit(self, command, *arguments, uploading=True):
        """As users do. The process's output is the job's log."""
        words = [BIN / "ray", "job", "submit", f"--address=http://127.0.0.1:{self.dashboard}"]
        script = Path("jobs", f"{command}.py")
        words += ["--working-dir", "."] if uploading else []
        words += ["--", "python", script if uploading else ROOT / script, *arguments]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return psutil.Popen(list(map(str, words)), cwd=ROOT, env=self.environment, **pipes)

    def job(self, command, *arguments, status=0):
        with self.submit(command, *arguments) as job:
            log = job.communicate(timeout=900)[0]
        assert job.returncode == status, log
        assert "Traceback" not in log, log
        return log

    def python(self, script, *arguments):
        """What a script prints when it is pointed at this cluster."""
        environment = self.environment | {"RAY_ADDRESS": self.address}
        words = [sys.executable, "-c", script, *map(str, arguments)]
        done = subprocess.run(words, env=environment, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr
        return done.stdout
