import pytest

from twin.kube.faults import InvalidInput


@pytest.fixture
def faults_of():
    """Calls a function that must refuse its input, and gives the messages by path."""

    def call(function, *arguments, **keywords):
        with pytest.raises(InvalidInput) as refused:
            function(*arguments, **keywords)
        return {fault.path: fault.message for fault in refused.value.faults}

    return call


@pytest.fixture
def web():
    """Makes a valid Deployment; keywords go into the pod's spec."""

    def make(name="web", replicas=2, **pod):
        template = {
            "metadata": {"labels": {"app": name}},
            "spec": {"containers": [{"name": "main", "image": "app:1"}], **pod},
        }
        spec = {"replicas": replicas, "selector": {"matchLabels": {"app": name}}, "template": template}
        return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": spec}

    return make
