import sqlite3

import pytest
from msgspec.structs import replace
from sqlalchemy import event

from tests.support.manifests import deployment
from tests.support.scenarios import WEB, hard_outage, in_flight
from tests.support.sim import Sim
from twin.cluster.objects import Node, Pod, Workload
from twin.cluster.state import EventState
from twin.service import queries
from twin.service.core import Service
from twin.store import bulk, scenarios
from twin.store.errors import Conflict

STOPS = (0, 30, 75, 500, 900)


@pytest.fixture
def service(database_url):
    with Service.open(database_url) as opened:
        yield opened


def test_what_is_stored_reads_as_what_the_engine_held(service):
    sim, stored_id = Sim(in_flight()), service.create(in_flight()).id
    for stop in STOPS:
        sim.to(stop)
        service.advance(stored_id, {"to": stop})
    filters = [{}, {"scope": f"default/{WEB}"}, {"namespace": "default"}, {"namespace": "defaul"}]
    windows = [{}, {"from_ms": 70_000, "to_ms": 70_000}, {"from_ms": 400_000}]
    with service.reading(stored_id) as stored:
        assert stored.history.decisions() == sim.history.decisions() != []
        for kind in (Pod, Workload, Node, EventState):
            for query in ({**where, **when} for where in filters for when in windows):
                assert stored.history.versions(kind, **query) == sim.history.versions(kind, **query)
        for stop in STOPS:
            restored, held = (history.cluster_at(stop * 1000).versions() for history in (stored.history, sim.history))
            assert sorted(restored, key=lambda v: v.since) == sorted(held, key=lambda v: v.since)


def test_a_reader_keeps_its_snapshot_while_the_scenario_is_advanced_and_deleted(service):
    stored_id = service.create(in_flight()).id
    service.advance(stored_id, {"to": 30})
    with service.reading(stored_id) as stored:
        before = stored.history.versions(Pod)
        service.advance(stored_id, {"to": 900})
        service.delete(stored_id)
        assert stored.history.versions(Pod) == before != []


def test_a_write_that_saw_an_older_version_changes_nothing(service):
    stored_id = service.create(in_flight()).id
    with service.reading(stored_id) as stored:
        stale = stored.row
    service.advance(stored_id, {"to": 30})
    with pytest.raises(Conflict), service.database.writing() as connection:
        scenarios.change(connection, stale, details=replace(stale.details, name="late"))
    assert service.scenario(stored_id).name == "in-flight"


def test_a_question_about_one_workload_does_not_walk_the_whole_scenario():
    """Counted in SQLite's own steps, which no other load on the machine can change."""

    def steps(bystanders):
        scenario = hard_outage()
        scenario["cluster"]["objects"] += [deployment("bystander", bystanders, cpu="1m")]
        with Service.open() as service:
            stored_id, counted = service.create(scenario).id, []
            service.advance(stored_id, {"to": 30})
            with service.database.connection() as connection:
                connection.connection.driver_connection.set_progress_handler(lambda: counted.append(1), 1)
            queries.history(service, stored_id, workload=WEB)
            for only in ({"workload": WEB, "to": 5}, {"pod": "none"}, {"node": "none"}, {"outcome": "preempting"}):
                queries.decisions(service, stored_id, **only)
        return len(counted)

    assert 0 < steps(300) < 1.2 * steps(3)


def test_after_a_checkpoint_the_file_alone_holds_everything(tmp_path):
    with Service.open(f"sqlite:///{tmp_path}/twin.db") as service:
        scenario_id = service.create(in_flight()).id
        service.database.checkpoint()
        (tmp_path / "copy.db").write_bytes((tmp_path / "twin.db").read_bytes())
    with Service.open(f"sqlite:///{tmp_path}/copy.db") as copy:
        assert [found.id for found in copy.scenarios().items] == [scenario_id]


def test_a_commit_of_many_batches_stores_every_row_in_its_place(service, monkeypatch):
    monkeypatch.setattr(bulk, "_MANY_ROWS", 5)
    monkeypatch.setattr(bulk, "_BATCH_OF_MANY", 4)
    sim, stored_id = Sim(in_flight()), service.create(in_flight()).id
    for stop in (0, 900):
        sim.to(stop)
        service.advance(stored_id, {"to": stop})
    with service.reading(stored_id) as stored:
        assert stored.history.decisions() == sim.history.decisions()
        assert stored.history.versions(Pod) == sim.history.versions(Pod)


def test_a_large_commit_keeps_to_what_an_old_sqlite_takes_in_a_statement(monkeypatch):
    monkeypatch.setattr(bulk, "_MANY_ROWS", 5)
    limit = sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 999
    with Service.open(None) as service:
        event.listen(service.database.engine, "checkout", lambda connection, *_: connection.setlimit(*limit))
        stored_id = service.create(in_flight()).id
        service.append_events(stored_id, {"events": [{"action": "scale", "workload": WEB, "replicas": 200}]})
        service.advance(stored_id, {"to": 0})
        assert service.scenario(stored_id).decisions >= 200
