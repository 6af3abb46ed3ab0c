import yaml
from servers import ROOT


def test_it_passes_rays_validation_and_opens_nothing_to_the_internet():
    from ray.autoscaler._private.util import prepare_config, validate_config

    config = yaml.safe_load((ROOT / "ray_cluster.yaml").read_text())
    validate_config(prepare_config(config))
    for name, node in config["available_node_types"].items():
        [network] = node["node_config"]["NetworkInterfaces"]
        assert network["AssociatePublicIpAddress"] is False and network["Groups"]
        assert ("InstanceMarketOptions" in node["node_config"]) == (name != "head")
        assert node.get("min_workers", 0) == 0 and bool(node["resources"]["CPU"]) == (name == "cpu")
    setup = " ".join(config["setup_commands"])
    assert f"--python {(ROOT / '.python-version').read_text().strip()} " in setup
    assert "RAY_AUTH_MODE=token" in setup
