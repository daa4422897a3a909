"""A part that several objects repeat is checked once, and that must never spare one of them its own rules."""

import math

import pytest

from twin.kube.manifests.collection import ObjectChecker
from twin.kube.quantity import parse_quantity, thousandths


def holder(kind, spec, **metadata):
    labels = {"app": "web"}
    template = {"metadata": {"labels": labels}, "spec": spec}
    version, body = (
        ("v1", spec) if kind == "Pod" else ("apps/v1", {"selector": {"matchLabels": labels}, "template": template})
    )
    return {"apiVersion": version, "kind": kind, "metadata": {"name": "web", **metadata}, "spec": body}


def checked(*objects):
    faults = []
    return ObjectChecker(faults).check(objects, "objects"), [fault.path for fault in faults]


def test_what_a_server_held_does_not_vouch_for_a_new_object():
    spec = {"containers": [{"name": "Main", "image": "web:1"}]}
    _, faults = checked(holder("ReplicaSet", spec, uid="a"), holder("Deployment", spec))
    assert faults == ["objects[1].spec.template.spec.containers[0].name"]


def test_a_template_does_not_vouch_for_a_pod():
    spec = {"containers": [{"name": "main", "image": " web:1"}]}
    assert checked(holder("Deployment", spec), holder("Pod", spec))[1] == ["objects[1].spec.containers[0].image"]


def test_a_shared_spec_is_hidden_in_each_holder():
    spec = {"containers": [{"name": "main", "image": "web:1", "env": [{"name": "KEY", "value": "hunter2"}]}]}
    manifests, faults = checked(*(holder(kind, spec, uid=kind) for kind in ("Deployment", "ReplicaSet", "Pod")))
    assert (len(manifests), faults) == (3, [])
    assert "hunter2" not in str(manifests)
    assert "hunter2" in str(spec)


@pytest.mark.parametrize("amount", ["0", "007", "250m", "3Ki", "512Mi", "9" * 18 + "Gi", "1.5Gi", "1M", "1Ti", "5u"])
def test_whole_amounts_come_to_the_same_without_fractions(amount):
    assert thousandths(amount) == math.ceil(parse_quantity(amount) * 1000)
