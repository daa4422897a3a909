"""A stand-in for the controller side of each CSI driver that a case declares with a CSIDriver.

It makes a volume for each claim of such a driver, in the zone of the node that the scheduler chose, and carries out
what the real attach/detach controller asks for.
"""

from __future__ import annotations

from functools import partial

import httpx
from controlplane import ZONE, path_of
from stand_in import Json, StandIn

MERGE = "application/merge-patch+json"


class Storage(StandIn):
    def __init__(self, api: httpx.Client, attach: float) -> None:
        super().__init__(api, {"PersistentVolumeClaim": self._claim_changed, "VolumeAttachment": self._attach})
        self.attach = attach

    def _attach(self, deleted: bool, attachment: Json) -> None:
        meta = attachment["metadata"]
        path = path_of("VolumeAttachment", name=meta["name"])
        if deleted:
            return
        if "deletionTimestamp" in meta:
            self.after(self.attach, partial(self.write, "PATCH", path, {"metadata": {"finalizers": None}}, MERGE))
        elif not meta.get("finalizers"):
            self.write("PATCH", path, {"metadata": {"finalizers": ["example.com/attacher"]}}, MERGE)
            self.after(self.attach, partial(self.write, "PATCH", f"{path}/status", {"status": {"attached": True}}))

    def _claim_changed(self, deleted: bool, claim: Json) -> None:
        meta, spec = claim["metadata"], claim["spec"]
        notes = meta.get("annotations", {})
        driver = notes.get("volume.kubernetes.io/storage-provisioner")
        if deleted or not driver or "volumeName" in spec or self.api.get(path_of("CSIDriver", name=driver)).is_error:
            return
        name = f"pvc-{meta['uid']}"
        volume = {
            "capacity": spec["resources"]["requests"],
            "accessModes": spec["accessModes"],
            "storageClassName": spec["storageClassName"],
            "csi": {"driver": driver, "volumeHandle": name},
            "claimRef": {key: meta[key] for key in ("namespace", "name", "uid")},
        }
        if node := notes.get("volume.kubernetes.io/selected-node"):
            labels = self.api.get(path_of("Node", name=node)).json()["metadata"].get("labels", {})
            if ZONE in labels:
                term = {"matchExpressions": [{"key": ZONE, "operator": "In", "values": [labels[ZONE]]}]}
                volume["nodeAffinity"] = {"required": {"nodeSelectorTerms": [term]}}
        body = {"metadata": {"name": name}, "spec": volume}
        self.write("POST", path_of("PersistentVolume"), body, "application/json")
