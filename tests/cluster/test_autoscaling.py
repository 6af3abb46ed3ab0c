"""Ray's own autoscaler, with the local processes of its fake provider for nodes."""

import time
from threading import Thread

import psutil
import pytest
import yaml
from builders import model_files
from servers import ROOT, Nodes, wait_for

pytestmark = pytest.mark.slow

PROVIDER = "ray.autoscaler._private.fake_multi_node.node_provider"
HEAD_ID = "f" * 51 + "00000"


def cluster_file(folder):
    """The node types of ray_cluster.yaml, made small enough for one machine."""
    real = yaml.safe_load((ROOT / "ray_cluster.yaml").read_text())["available_node_types"]
    types = {"ray.head.default": {"resources": {"CPU": 0}, "node_config": {}, "max_workers": 0}}
    for name, most in (("cpu", 2), ("gpu", 1)):
        resources = {key: min(value, 1) for key, value in real[name]["resources"].items()}
        resources["object_store_memory"] = 200_000_000
        types[name] = {
            "resources": resources,
            "node_config": {},
            "min_workers": 0,
            "max_workers": most,
        }
    switches = "use_node_id_as_ip launch_multiple disable_node_updaters disable_launch_config_check"
    provider = {"type": "external", "module": f"{PROVIDER}.FakeMultiNodeProvider"}
    commands = "cluster_synced_files setup_commands head_setup_commands worker_setup_commands"
    config = {name: [] for name in (*commands.split(), "worker_start_ray_commands")} | {
        "cluster_name": "fake",
        "max_workers": 3,
        "idle_timeout_minutes": 0.15,
        "provider": provider | dict.fromkeys(switches.split(), True),
        "head_node_type": "ray.head.default",
        "available_node_types": types,
        "auth": {},
        "file_mounts": {},
    }
    (path := folder / "cluster.yaml").write_text(yaml.safe_dump(config))
    return path


def workers(head):
    """The kind of each worker node that is running now."""
    found = []
    for process in head.children(recursive=True):
        try:
            words = " ".join(process.cmdline())
            if process.name() == "raylet" and words and HEAD_ID not in words:
                found.append("gpu" if ",GPU," in words else "cpu")
        except psutil.Error:
            continue
    return found


def test_workers_come_from_zero_and_go_and_only_the_teacher_gets_a_gpu(small, tmp_path):
    from ray.autoscaler._private.fake_multi_node.node_provider import FAKE_HEAD_NODE_ID

    assert FAKE_HEAD_NODE_ID == HEAD_ID
    fake = {"RAY_FAKE_CLUSTER": "1", "AUTOSCALER_UPDATE_INTERVAL_S": "1"}
    fake |= {"RAY_enable_autoscaler_v2": "1", "RAY_CLOUD_INSTANCE_ID": HEAD_ID}
    fake |= {"RAY_OVERRIDE_NODE_ID_FOR_TESTING": HEAD_ID}
    # The fake provider's nodes look for the head on this port alone.
    fake["GLASSWARD_CLUSTER_FILE"] = str(config := cluster_file(tmp_path))
    with Nodes(f"--autoscaling-config={config}", port=6379, **fake) as nodes:
        head, log, timeline = nodes.processes[0], [], []
        time.sleep(5)
        assert workers(head) == []
        places = "--data", small[1], "--out", tmp_path / "run"
        # These nodes share one folder, where each would unpack a working folder over the others'.
        with nodes.submit("run", small[0], *places, uploading=False) as job:
            (reader := Thread(target=lambda: [log.append(line) for line in job.stdout])).start()
            while job.poll() is None:
                stages = [line.split()[0] for line in log if line.endswith(" ...\n")]
                timeline.append((stages[-1] if stages else "", workers(head)))
                time.sleep(1)
            reader.join()
        assert job.returncode == 0, "".join(log)
        wait_for(lambda: not workers(head), 300, "the workers to go")
    assert max(kinds.count("cpu") for _, kinds in timeline) == 2
    held = [at for at, (_, kinds) in enumerate(timeline) if "gpu" in kinds]
    assert timeline[held[0]][0] == "networks" and held == list(range(held[0], held[-1] + 1))
    assert timeline[held[-1]][0] in ("networks", "teacher", "transfer", "student", "xgboost")
    assert model_files(tmp_path / "run") == model_files(small[2])
