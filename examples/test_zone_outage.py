def test_web_survives_the_loss_of_a_zone(twin):
    nodes = {"name": "general", "count": 6, "zones": ["a", "b", "c"]}
    drill = twin.create({"cluster": {"nodeGroups": [nodes], "files": ["examples/manifests/web.yaml"]}})
    drill.add_event("fail", zone="a", at="1m")
    drill.expect("deployment/web", serving={"min": "66%"}, recoversWithin="10m")
    drill.advance(by="30m")
    drill.assert_passed()
    zones = drill.distribution("deployment/web", key="topology.kubernetes.io/zone")
    assert zones.domains == {"a": 0, "b": 3, "c": 3}
