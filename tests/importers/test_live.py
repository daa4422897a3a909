"""`twin import --context`, against a stand-in for kubectl."""

import os

from twin.importers.live import read_context

KUBECTL = """#!/bin/sh
case "$*" in
*customresourcedefinitions*) printf 'crd/%s\\n' rollouts.argoproj.io prometheuses.monitoring.coreos.com a.b.io \\
  scaledobjects.keda.sh ;;
*) echo "$*" > "$(dirname "$0")/asked"; echo '{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "a"}}' ;;
esac
"""


def test_a_dump_asks_for_the_operators_resources_that_the_cluster_has(tmp_path, monkeypatch):
    (tmp_path / "kubectl").write_text(KUBECTL)
    (tmp_path / "kubectl").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert len(read_context("prod").objects) == 1
    resources = (tmp_path / "asked").read_text().split()[2].split(",")
    assert [name for name in resources if "." in name] == [
        "rollouts.argoproj.io",
        "prometheuses.monitoring.coreos.com",
        "scaledobjects.keda.sh",
    ]
