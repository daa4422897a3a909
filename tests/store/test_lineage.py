"""Forks share rows with their ancestors, and read as if each had run alone."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from msgspec.structs import replace
from sqlalchemy import func, select

from tests.support.manifests import deployment
from tests.support.scenarios import WEB, at, hard_outage, in_flight
from tests.support.sim import Sim
from twin.cluster.objects import Node, Pod, Workload
from twin.kube import shared
from twin.service import queries
from twin.service.core import Service
from twin.store import ancestry, tables
from twin.store.errors import Conflict, NotFound
from twin.store.lineage import up_to


@pytest.fixture
def service(database_url):
    with Service.open(database_url) as opened:
        yield opened


@pytest.fixture
def nothing_interned(monkeypatch):
    """Shared values must come from the database, as they do after a restart."""
    for module in ("twin.cluster.record", "twin.store.shared_values"):
        monkeypatch.setattr(f"{module}.{shared.interned.__name__}", lambda digest: None)


def rows(service, *among):
    with service.database.reading() as connection:
        counted = among or tables.metadata.tables.values()
        return sum(connection.scalar(select(func.count()).select_from(table)) for table in counted)


def told(history):
    """A history without the change numbers, which differ between a run and its fork."""
    now_ms = history.now_ms
    windows = [{}, {"from_ms": now_ms // 2, "to_ms": now_ms // 2}, {"from_ms": now_ms, "scope": f"default/{WEB}"}]
    spans = [
        [(replace(v.record, ordinal=0), v.since_ms, v.until_ms, v.cause) for v in history.versions(kind, **window)]
        for kind in (Pod, Node, Workload)
        for window in windows
    ]
    moments = [
        [replace(pod, ordinal=0) for pod in history.cluster_at(at_ms).pods.values()]
        for at_ms in (0, now_ms // 3, max(0, now_ms - 1), now_ms)
    ]
    return spans, moments, [replace(made, change=0) for made in history.decisions()]


def state(cluster):
    return sorted(cluster.versions(), key=lambda version: version.since), list(cluster.pods), list(cluster.nodes)


def grow_family(service, rng, steps):
    """Forks, advances and deletes at random. Gives each survivor's id, with the timeline that it has come to."""
    family = {service.create(in_flight()).id: in_flight()["timeline"]}
    for step in range(steps):
        chosen = rng.choice(list(family)[-2:])
        service.advance(chosen, {"by": rng.choice([0, 7, 40, 130])})
        now = int(service.scenario(chosen).now)
        moment = rng.choice([now, now, rng.randint(now // 2, now)])
        change = rng.choice([{"action": "scale", "replicas": rng.randint(1, 9)}, {"action": "restart"}])
        event = {"id": f"step-{step}", "at": moment + 1, "workload": WEB, **change}
        family[service.fork(chosen, {"at": moment, "events": [event]}).id] = [*family[chosen], event]
        service.advance(chosen, {"by": rng.choice([0, 25])})
        if rng.random() < 0.4:
            service.delete(gone := rng.choice(list(family)))
            del family[gone]
    return family


@pytest.mark.parametrize(("seed", "most_ancestors"), [(0, 8), (1, 2)])
def test_each_of_a_family_reads_as_if_it_had_run_alone(service, seed, most_ancestors, monkeypatch, nothing_interned):
    monkeypatch.setattr(ancestry, "MAX_ANCESTORS", most_ancestors)
    family = grow_family(service, rng := random.Random(seed), 8)
    for scenario_id in rng.sample(list(family), len(family)):
        service.advance(scenario_id, {"by": 5})
        with service.reading(scenario_id) as stored:
            alone = Sim(in_flight() | {"timeline": family[scenario_id]}).to(stored.now_ms / 1000)
            assert told(stored.history) == told(alone.history)
            assert len(stored.history.lineage) <= most_ancestors + 1
        service.delete(scenario_id)
    assert rows(service) == 0


def test_a_cluster_that_is_moved_about_a_family_is_what_a_load_gives(service, monkeypatch):
    monkeypatch.setattr(ancestry, "MAX_ANCESTORS", 3)
    family, cluster, origin = list(grow_family(service, rng := random.Random(2), 8)), None, ()
    for _ in range(30):
        with service.reading(rng.choice(family)) as stored:
            history, change = stored.history, rng.choice([stored.row.head, rng.randint(1, stored.row.head)])
            loaded = history.cluster_after(change, 0)
            if cluster is None:
                cluster = loaded
            else:
                cluster.move(*history.difference(cluster, origin, change, most=10**6), 0, stored.row.head, change)
            assert state(cluster) == state(loaded)
            origin = up_to(history.lineage, change)


def test_a_fork_stores_no_history_and_a_deleted_parent_keeps_only_what_forks_read(service):
    parent = service.create(in_flight()).id
    sizes = []
    for to in (30, 75, 900):
        service.advance(parent, {"to": to})
        sizes.append(rows(service, tables.versions, tables.decisions))
    shared_rows = rows(service, *tables.SHARED)
    early, late = (service.fork(parent, {"at": moment}).id for moment in (30, 75))
    assert rows(service, *tables.SHARED) == shared_rows
    for deleted, size in ((parent, sizes[1]), (late, sizes[0]), (early, 0)):
        service.delete(deleted)
        assert rows(service, tables.versions, tables.decisions) == size


def test_a_parent_that_goes_on_within_the_same_instant_leaves_its_fork_alone(service):
    parent = service.create(hard_outage()).id
    service.advance(parent, {"to": 30})
    fork = service.fork(parent, {}).id
    service.append_events(parent, {"events": [at(30, "scale", workload=WEB, replicas=1)]})
    service.advance(parent, {"to": 30})
    service.advance(fork, {"to": 31})
    assert [queries.distribution(service, each, workload=WEB, at=30).serving for each in (parent, fork)] == [1, 6]


def test_a_log_is_paged_across_ancestors(service):
    scenario_id = service.create(hard_outage()).id
    for replicas in (7, 8, 9):
        service.append_events(
            scenario_id, {"events": [{"action": "apply", "objects": [deployment(f"a{replicas}", 3)]}]}
        )
        service.advance(scenario_id, {"by": 10})
        scenario_id = service.fork(scenario_id, {}).id
    pages = [queries.decisions(service, scenario_id, limit=4)]
    while pages[-1].next:
        pages.append(queries.decisions(service, scenario_id, limit=4, cursor=pages[-1].next))
    assert [made.seq for page in pages for made in page.items] == list(range(1, 16))
    assert [made.seq for made in queries.decisions(service, scenario_id, from_=10, to=10).items] == [10, 11, 12]
    assert all(queries.decision(service, scenario_id, seq).matches_log for seq in (15, 1, 11))


def test_a_delete_that_meets_a_fork_half_made_spares_what_it_reads(service, monkeypatch):
    parent, other = service.create(hard_outage()).id, Service(service.database)
    service.advance(parent, {"to": 30})
    inherit, deleting = ancestry.inherit, threading.Thread(target=other.delete, args=[parent])

    def inherit_while_deleting(*arguments):
        inherit(*arguments)
        deleting.start()
        deleting.join(0.2)

    monkeypatch.setattr(ancestry, "inherit", inherit_while_deleting)
    fork = service.fork(parent, {}).id
    deleting.join()
    assert [each.id for each in service.scenarios().items] == [fork]
    assert queries.distribution(other, fork, workload=WEB).serving == 6


@pytest.mark.slow
def test_a_fork_that_began_before_a_delete_or_an_advance_is_refused_or_whole(postgres, monkeypatch):
    inherit, meanwhile = ancestry.inherit, []
    monkeypatch.setattr(ancestry, "inherit", lambda *arguments: (meanwhile.pop()(), inherit(*arguments)))
    with Service.open(postgres.new_database()) as service:
        parent = service.create(hard_outage()).id
        service.advance(parent, {"to": 30})
        meanwhile += [lambda: service.delete(parent), lambda: service.advance(parent, {"to": 900})]
        fork = service.fork(parent, {})
        with pytest.raises(NotFound, match="deleted"):
            service.fork(parent, {})
        assert (fork.now, queries.distribution(service, fork.id, workload=WEB).serving) == (30, 6)
        service.delete(fork.id)
        assert rows(service) == 0


def test_forks_advances_and_deletes_at_once_lose_nothing_and_leave_nothing(service):
    def attempt(call, *arguments):
        with suppress(NotFound, Conflict):
            return call(*arguments)

    servers = [Service(service.database) for _ in range(4)]
    with ThreadPoolExecutor(len(servers)) as pool:
        for _ in range(4):
            parent = service.create(hard_outage()).id
            service.advance(parent, {"to": 30})
            child = service.fork(parent, {}).id
            calls = [("fork", child, {}), ("advance", parent, {"to": 500}), ("delete", parent), ("delete", child)]
            begun = [
                pool.submit(attempt, getattr(s, name), *rest) for s, (name, *rest) in zip(servers, calls, strict=True)
            ]
            fork, *_ = (each.result() for each in begun)
            if fork:
                assert len(queries.pods(service, fork.id).items) == 6
                siblings = [fork.id, *(service.fork(fork.id, {}).id for _ in servers[1:])]
                list(pool.map(Service.delete, servers, siblings))
            assert rows(service) == 0
