"""Every field of a modelled kind is modelled, warned about or without effect. A new one fails until it is sorted."""

import re
from pathlib import Path

import pytest
import yaml

from tests.support.paths import ROOT
from twin.kube.kinds import MODELLED
from twin.kube.manifests.ignored_fields import IGNORED
from twin.kube.manifests.omissions import Omissions
from twin.kube.releases.schema import api_types, item_type

TABLE = yaml.safe_load(Path(__file__).with_name("fields.yaml").read_text())
SORTED = [
    (owner, field, "modelled" if reason == "modelled" else "without effect")
    for owner, groups in TABLE.items()
    for reason, fields in groups.items()
    for field in fields.split()
] + [(owner, field, "warned about") for owner, field in IGNORED]
FRAME = ("apiVersion", "kind", "metadata", "spec", "status")


def walk(types):
    """Each field that needs sorting, with a path to it from each kind that has it."""
    fates = {(owner, field): fate for owner, field, fate in SORTED}

    def below(owner, path):
        for field, kind in types.get(owner, {}).items():
            is_frame = owner in MODELLED and field in FRAME
            if not is_frame:
                yield owner, field, (*path, (field, kind))
            if is_frame or fates.get((owner, field)) == "modelled":
                yield from below(item_type(kind), (*path, (field, kind)))

    return [(kind, *found) for kind in MODELLED for found in below(kind, ())]


def unsorted(types):
    return {(owner, field) for _, owner, field, _ in walk(types)} ^ {(owner, field) for owner, field, _ in SORTED}


def test_every_field_is_sorted_once():
    assert unsorted(api_types()) == set()
    assert len({(owner, field) for owner, field, _ in SORTED}) == len(SORTED)


def test_a_new_field_is_noticed():
    types = api_types() | {"PodSpec": api_types()["PodSpec"] | {"gang": "string"}}
    assert unsorted(types) == {("PodSpec", "gang")}


def test_a_modelled_field_is_read_by_more_than_validation():
    """It only shows that the name is in use; the recorded timelines show what comes of it."""
    checking = re.compile(r"kube/(validation|releases)/|redaction|ignored_fields")
    files = (file for file in (ROOT / "twin").rglob("*.py") if not checking.search(file.as_posix()))
    words = set(re.findall(r"\w+", "".join(file.read_text() for file in files)))
    snake = lambda field: re.sub(r"(?<=[a-z])[A-Z]+", lambda upper: f"_{upper[0].lower()}", field)  # noqa: E731
    unread = {
        (owner, field) for owner, field, fate in SORTED if fate == "modelled" and not {field, snake(field)} & words
    }
    assert unread == set()


@pytest.mark.parametrize(("owner", "field"), IGNORED)
def test_an_ignored_field_is_warned_of_in_every_kind_that_has_it(owner, field):
    places = [(kind, path) for kind, *found, path in walk(api_types()) if found == [owner, field]]
    assert places
    for kind, path in places:
        value = True if path[-1][1] == "boolean" else {"name": "kernel.msgmax"}
        for name, type_name in reversed(path):
            value = {name: [value] if type_name.startswith("list of ") else value}
        omissions = Omissions()
        omissions.review({"apiVersion": MODELLED[kind].api_version, "kind": kind, "metadata": {}} | value, "it")
        assert f"{IGNORED[owner, field].message} (it)" in omissions.warnings(), kind
