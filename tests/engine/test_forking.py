"""A fork in memory and a stored fork follow one rule."""

from twin.engine.engine import Engine, Goal
from twin.engine.forking import fork_in_memory
from twin.scenario.parsing.scenario import parse_scenario
from twin.service.core import Service

SCENARIO = {
    "cluster": {"nodeGroups": [{"name": "node", "count": 2, "zones": ["a", "b"]}]},
    "timeline": [{"id": "e7", "at": 10, "action": "cordon", "zone": "a"}],
}
ADDED = [{"action": "fail", "zone": "b"}]


def test_an_added_event_gets_the_same_id_in_memory_as_in_a_store(tmp_path):
    parent = Engine.create(parse_scenario(SCENARIO).scenario)
    parent.advance(Goal())
    engine, _ = fork_in_memory(parent.cluster.copy(), parent.events, ADDED)
    with Service.open(f"sqlite:///{tmp_path}/twin.db") as service:
        stored = service.create_parsed(parse_scenario(SCENARIO)).id
        service.advance(stored, {"until": "settled"})
        with service.reading(service.fork(stored, {"events": ADDED}).id) as fork:
            assert [event.id for event in fork.events()] == [event.id for event in engine.events] == ["e7", "e8"]
