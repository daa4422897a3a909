import json
import subprocess
import sys
import time

import pytest
from sqlalchemy import func, select

from tests.support.scenarios import WEB, endless, hard_outage, in_flight
from twin.engine.engine import Goal
from twin.service import advancing, queries
from twin.service.core import Service
from twin.service.errors import Conflict, InvalidInput, LimitExceeded, NotFound, Unavailable
from twin.service.limits import ServiceLimits
from twin.store import tables

CORDON = {"action": "cordon", "node": "node-1"}


def history(service, scenario_id):
    pods = [queries.pods(service, scenario_id, at=at).items for at in (0, 75, 100, 500, 900)]
    return queries.decisions(service, scenario_id).items, pods, service.events(scenario_id).items


def advanced(service, scenario, to):
    scenario_id = service.create(scenario).id
    service.advance(scenario_id, {"to": to})
    return scenario_id


def row_counts(service):
    with service.database.reading() as connection:
        return {
            name: connection.scalar(select(func.count()).select_from(t)) for name, t in tables.metadata.tables.items()
        }


def test_one_step_many_steps_on_two_servers_and_forks_give_one_history(on_each_database):
    service, other = on_each_database, Service(on_each_database.database)
    whole = advanced(service, in_flight(), 900)
    stepped = service.create(in_flight()).id
    for turn, to in enumerate((0, 61, 62, 75, 75, 110, 420, 900)):
        (service, other)[turn % 2].advance(stepped, {"to": to})
    forks = [service.fork(whole, {"at": at}).id for at in (0, 62, 75, 410)]
    for fork in forks:
        other.advance(fork, {"to": 900})
    for scenario_id in (stepped, *forks):
        assert history(service, scenario_id) == history(service, whole)


def test_nothing_runs_before_the_first_advance(service):
    created = service.create(hard_outage())
    assert (created.now, created.decisions, queries.pods(service, created.id).items) == (0, 0, [])
    assert service.advance(created.id, {"to": 0}).stopped == "target"
    assert len(queries.pods(service, created.id).items) == 6


def test_each_kind_of_advance_stops_where_it_should(service):
    scenario_id = service.create(in_flight()).id
    steps = [{"by": "30s"}, {"events": 2}, {"to": "1m10s"}, {"events": 0}]
    assert [service.advance(scenario_id, step).now for step in steps] == [30, 62, 70, 70]
    statuses = [event["status"] for event in service.events(scenario_id).items]
    assert statuses == ["applied", "running", "applied", "waiting", "waiting"]
    assert service.events(scenario_id).items[1]["blockedBy"]
    settled = service.advance(scenario_id, {"until": "settled"})
    assert (settled.stopped, settled.now >= 600) == ("settled", True)


def test_a_loop_stops_at_the_horizon_and_is_named(service):
    reply = service.advance(service.create({**endless(), "settings": {"horizon": "5m"}}).id, {"until": "settled"})
    assert reply.stopped == "horizon"
    assert "web" in reply.loop


@pytest.mark.parametrize(
    "body", [{}, {"to": 5, "by": 5}, {"by": -1}, {"to": "soon"}, {"untill": "settled"}, [], {"events": 1e99}]
)
def test_a_malformed_advance_is_refused(service, body):
    with pytest.raises(InvalidInput):
        service.advance(service.create(hard_outage()).id, body)


def test_the_past_cannot_be_changed(service):
    scenario_id = advanced(service, hard_outage(), 100)
    with pytest.raises(Conflict, match="at 1m40s already"):
        service.advance(scenario_id, {"to": 99})
    with pytest.raises(Conflict, match=r"events\[1\] is at 1m39s"):
        service.append_events(scenario_id, {"events": [CORDON, {**CORDON, "at": 99}]})
    assert service.scenario(scenario_id).events == 1


def test_event_ids_stay_unique(service):
    scenario_id = service.create(hard_outage(timeline=[{**CORDON, "at": 0, "id": "e2"}])).id
    assert [event["id"] for event in service.append_events(scenario_id, {"events": [CORDON] * 2}).items] == ["e3", "e4"]
    with pytest.raises(InvalidInput, match=r'events\[0\].id: .*"e2" already'):
        service.append_events(scenario_id, {"events": [{**CORDON, "id": "e2"}]})


def test_a_keyed_call_takes_effect_once(on_each_database):
    service = on_each_database
    created = service.create(hard_outage(), key="k")
    calls = [
        lambda: service.create(hard_outage(), key="k"),
        lambda: service.append_events(created.id, {"events": [CORDON]}, key="k"),
        lambda: service.add_expectations(created.id, {"expect": [{"workload": WEB, "pending": {"max": 0}}]}, key="k"),
        lambda: service.advance(created.id, {"by": 30}, key="k"),
        lambda: service.fork(created.id, {}, key="k"),
    ]
    replies, rows = [call() for call in calls], row_counts(service)
    assert [call() for call in calls] == replies
    assert (row_counts(service), rows["scenarios"], service.scenario(created.id).now) == (rows, 2, 30)
    with pytest.raises(InvalidInput, match="another body"):
        service.advance(created.id, {"by": 31}, key="k")


def test_a_keyed_advance_that_was_cut_short_ends_at_its_first_target(service):
    scenario_id = advanced(service, hard_outage(), 10)
    service.stopping.set()
    with pytest.raises(Exception, match="stopping"):
        service.advance(scenario_id, {"by": 100}, key="k")
    service.stopping.clear()
    service.advance(scenario_id, {"by": 20})
    assert service.advance(scenario_id, {"by": 100}, key="k").now == 110


def test_a_fork_drops_adds_and_reconfigures_only_its_own_future(service):
    parent = advanced(service, hard_outage(settings={"podShutdown": 7}), 900)
    changes = {
        "at": 30,
        "name": "spared",
        "seed": 5,
        "settings": {"podStartup": 9},
        "drop": ["cloud"],
        "events": [CORDON],
    }
    fork = service.fork(parent, changes)
    assert (fork.name, fork.now, fork.seed, fork.parent, fork.forked_at, fork.decisions) == (
        "spared",
        30,
        5,
        parent,
        30,
        6,
    )
    assert fork.settings == {"podStartup": 9, "podShutdown": 7}
    service.advance(fork.id, {"to": 900})
    assert [(event["action"], event["at"]) for event in service.events(fork.id).items] == [("cordon", 30)]
    assert [queries.distribution(service, each, workload=WEB).serving for each in (parent, fork.id)] == [4, 6]


def test_a_drop_that_does_nothing_is_not_silent(service):
    parent = advanced(service, hard_outage(), 100)
    with pytest.raises(InvalidInput, match='did you mean "outage"'):
        service.fork(parent, {"drop": ["outgae"]})
    assert "changed nothing" in service.fork(parent, {"drop": ["outage"]}).warnings[-1]


def test_a_refused_fork_stores_nothing(on_each_database):
    service = on_each_database
    parent = advanced(service, hard_outage(), 100)
    before = row_counts(service)
    for body in (
        {"at": 101},
        {"events": [{"action": "explode"}]},
        {"settings": {"podStartUp": 1}},
        {"events": [{**CORDON, "at": 5}]},
    ):
        with pytest.raises((InvalidInput, Conflict)):
            service.fork(parent, body)
    assert row_counts(service) == before


def test_deleting_frees_every_row_and_leaves_forks_whole(on_each_database):
    service = on_each_database
    parent = service.create(in_flight(), key="k").id
    service.advance(parent, {"to": 900})
    wanted, fork = history(service, parent), service.fork(parent, {"at": 75}).id
    service.delete(parent)
    service.advance(fork, {"to": 900})
    assert history(service, fork) == wanted
    service.delete(fork)
    assert set(row_counts(service).values()) == {0}
    with pytest.raises(NotFound):
        service.scenario(fork)


def test_pruning_spares_what_was_changed_lately(on_each_database):
    service = on_each_database
    old, revived = service.create(hard_outage()).id, service.create(hard_outage()).id
    with service.database.writing() as connection:
        connection.execute(tables.scenarios.update().values(updated_ms=int(time.time() - 7200) * 1000))
    service.advance(revived, {"by": 1})
    assert service.prune(3_600_000) == 1
    assert [scenario.id for scenario in service.scenarios().items] == [revived] != [old]


def test_a_small_event_writes_only_what_it_changed(service):
    scenario = hard_outage()
    scenario["cluster"]["objects"][0]["spec"]["replicas"] = 200
    scenario_id = advanced(service, scenario, 30)
    before = row_counts(service)["versions"]
    service.append_events(scenario_id, {"events": [{"action": "scale", "workload": WEB, "replicas": 201}]})
    service.advance(scenario_id, {"by": 10})
    assert 0 < row_counts(service)["versions"] - before < 20


def test_a_commit_that_the_engine_has_overtaken_stores_only_its_own_instants(on_each_database):
    service = on_each_database
    scenario_id = service.create(in_flight()).id
    with service.reading(scenario_id) as stored:
        row, engine = stored.row, stored.loader.take_engine()
    engine.advance(Goal(62_000))
    unsaved = advancing.Unsaved.take(engine)
    engine.advance(Goal(900_000))
    with service.database.writing() as connection:
        row = unsaved.store(connection, row)
        assert connection.scalar(select(func.max(tables.versions.c.until))) <= row.head
    service.advance(scenario_id, {"to": 900})
    assert history(service, scenario_id) == history(service, advanced(service, in_flight(), 900))


def test_commits_beside_the_engine_give_the_same_history(on_each_database, monkeypatch):
    service = on_each_database
    whole = advanced(service, in_flight(), 900)
    monkeypatch.setattr(advancing, "COMMIT_EVERY_CHANGES", 1)
    assert history(service, advanced(service, in_flight(), 900)) == history(service, whole)


def test_an_advance_fails_with_a_commit_that_failed_beside_it(service, monkeypatch):
    scenario_id = service.create(in_flight()).id
    failures, store = iter([True]), advancing.Unsaved.store

    def fail_once(*arguments, **columns):
        if next(failures, False):
            raise Unavailable("The disk is full.")
        return store(*arguments, **columns)

    monkeypatch.setattr(advancing, "COMMIT_EVERY_CHANGES", 1)
    monkeypatch.setattr(advancing.Unsaved, "store", fail_once)
    with pytest.raises(Unavailable):
        service.advance(scenario_id, {"to": 900})
    assert service.scenario(scenario_id).decisions == 0
    service.advance(scenario_id, {"to": 900})
    assert history(service, scenario_id) == history(service, advanced(service, in_flight(), 900))


LATE_THREAD = """
import json, sys, threading
from twin.service import advancing, core
from twin.store import bulk

def advance():
    threading.main_thread().join()
    print(service.advance(service.create(json.load(sys.stdin)).id, {"to": 900}).now)

advancing.COMMIT_EVERY_CHANGES = bulk._MANY_ROWS = 1
service = core.Service.open(sys.argv[1])
threading.Thread(target=advance).start()
"""


@pytest.mark.slow
def test_a_thread_advances_after_the_main_thread_has_ended(tmp_path):
    command = [sys.executable, "-c", LATE_THREAD, f"sqlite:///{tmp_path}/twin.db"]
    done = subprocess.run(command, input=json.dumps(in_flight()), capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("900\n", "")


def test_the_limit_on_instants_stops_an_advance_at_one_time_however_often_it_commits(monkeypatch):
    def stopped_at():
        with Service.open(None, ServiceLimits(advance_instants=6)) as service:
            scenario_id = service.create(endless()).id
            with pytest.raises(LimitExceeded, match="6 instants"):
                service.advance(scenario_id, {"to": "100h"})
            return service.scenario(scenario_id).now

    in_one_commit = stopped_at()
    monkeypatch.setattr(advancing, "COMMIT_EVERY_CHANGES", 1)
    assert stopped_at() == in_one_commit > 0


def test_a_long_advance_lets_go_of_the_values_that_it_has_stored(service, monkeypatch):
    whole = advanced(service, in_flight(), 900)
    held, store = [], advancing.Unsaved.store

    def counting(unsaved, connection, row, stored_values, **columns):
        held.append(len(stored_values))
        return store(unsaved, connection, row, stored_values, **columns)

    monkeypatch.setattr(advancing, "COMMIT_EVERY_CHANGES", 1)
    monkeypatch.setattr(advancing, "MOST_KNOWN_VALUES", 1)
    monkeypatch.setattr(advancing.Unsaved, "store", counting)
    assert history(service, advanced(service, in_flight(), 900)) == history(service, whole)
    assert len(held) > 1
    assert max(held) <= 1
