"""Attaches volumes to the nodes of the pods that use them, detaches them again, and holds back pods that wait."""

from __future__ import annotations

from operator import attrgetter
from typing import Any

from msgspec.structs import replace

from twin.apiserver.writes import remove, store
from twin.cluster.cluster import Cluster
from twin.cluster.controller import Controller
from twin.cluster.indexes import Groups
from twin.cluster.listeners import About
from twin.cluster.objects import Node, Pod, Resource, is_up
from twin.cluster.volumes import (
    CLAIM,
    FORCED_DETACH_MS,
    VOLUME,
    Attachment,
    VolumeIndex,
    attaches,
    claims_of,
    csi_node_of,
    is_bound,
    volumes_to_attach,
)
from twin.controllers.nodes.pod_gc import UnlistedNode
from twin.kube.objects import SELECTED_NODE, PersistentVolume, PersistentVolumeClaim, VolumeAttachment
from twin.kube.taints import OUT_OF_SERVICE
from twin.scenario.times import format_duration

_POD = "pod:"
_FEW_DISKS = 4  # all but the very smallest cloud machines take this many

_is_running = attrgetter("running")


class AttachDetach(Controller):
    """Upstream's attach/detach controller. A subject is a volume's name, or `pod:` and the key of a pod that may wait.

    It takes its turn after the scheduler, so that a kubelet never sees a pod that has not been held back yet.
    """

    name = "attach-detach"

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._index, self._attachments = VolumeIndex.of(cluster), cluster.table(Attachment)
        self._given = Groups[str, str]()  # volume -> the VolumeAttachments that came with the input
        # These two are about this instant alone.
        self._left_alive: set[str] = set()  # nodes that were deleted while they were up
        self._revoked: set[str] = set()  # attachments whose VolumeAttachment was deleted
        for resource in cluster.resources("VolumeAttachment"):
            self._given.add(resource.manifest.view(VolumeAttachment).volume, resource.name)
        cluster.watch(Pod, self._pod_changed, About.POD_WITH_VOLUMES)
        cluster.watch(Node, self._node_changed)
        cluster.watch(Resource, self._resource_changed)

    def resync(self) -> None:
        for volume in (*self._index.claims, *self._given, *(each.volume for each in self._attachments.values())):
            if volume:
                self.enqueue(volume)
        for claim in self._index.users:
            self._enqueue_users(claim)
        # A kubelet would start an overdue pod of a dump or a recording before this controller's first turn.
        self.take_turn()

    def order(self, subject: str) -> Any:
        return subject.startswith(_POD), subject

    def take_turn(self) -> None:
        super().take_turn()
        self._left_alive.clear()
        self._revoked.clear()

    def reconcile(self, subject: str) -> None:
        if not subject.startswith(_POD):
            self._reconcile_volume(subject)
        elif pod := self.cluster.pods.get(subject.removeprefix(_POD)):
            self._hold_back(pod)

    def _reconcile_volume(self, name: str) -> None:
        cluster = self.cluster
        volume = cluster.view(PersistentVolume, "", name)
        is_attachable = volume is not None and attaches(cluster, volume.driver)
        if not is_attachable and not self._index.attachments_of(name):
            if volume is not None:
                self._note_unknown_driver(volume)
            return
        users = self._index.placed_users(name)
        by_node: dict[str, list[Pod]] = {}
        for pod in users if is_attachable else ():
            by_node.setdefault(pod.node or "", []).append(pod)
        if volume is not None and is_attachable:
            self._take_as_found(volume, by_node)
        due = [self._advance(each, by_node.get(each.node, [])) for each in self._index.attachments_of(name)]
        due_ms = [at_ms for at_ms in due if at_ms is not None]
        self.wake_at(name, min(due_ms) if due_ms else None)
        for node, pods in by_node.items():
            if volume is not None and any(map(_wants_volumes, pods)):
                self._attach(volume, node)
        for pod in users:
            self._hold_back(pod)

    def _take_as_found(self, volume: PersistentVolume, by_node: dict[str, list[Pod]]) -> None:
        """Records the attachments that running pods, and the input's VolumeAttachments, bear witness to."""
        name = volume.metadata.name
        nodes = [node for node, pods in by_node.items() if any(map(_is_running, pods))]
        nodes += [given.spec.node_name for _, given in self._given_for(name) if given.status.attached]
        for node in nodes:
            if f"{name}/{node}" not in self._attachments:
                self.cluster.put(Attachment(volume=name, node=node, driver=volume.driver))

    def _attach(self, volume: PersistentVolume, node: str) -> None:
        cluster, name = self.cluster, volume.metadata.name
        if f"{name}/{node}" in self._attachments or (volume.is_exclusive and self._index.attachments_of(name)):
            return
        takes_ms = cluster.settings.attach_time_ms
        takes = format_duration(takes_ms) if takes_ms else "no time"
        cluster.assume(f"Attaching or detaching a disk takes {takes} (volumeAttach).")
        if len(self._index.attachments_on(node)) >= _FEW_DISKS and not csi_node_of(cluster, cluster.nodes.get(node)):
            cluster.assume("A node without a CSINode takes any number of disks (add the CSINodes).")
        attachment = Attachment(volume=name, node=node, driver=volume.driver, attached_ms=cluster.now_ms + takes_ms)
        cluster.put(replace(attachment, in_use=self._reports(node)))

    def _advance(self, attachment: Attachment, pods: list[Pod]) -> int | None:
        """Takes an attachment as far towards its end as is due, and returns when the next step is."""
        cluster, now_ms = self.cluster, self.cluster.now_ms
        due_ms = attachment.detached_ms
        if due_ms is None:
            if self._reports(attachment.node):
                attachment = replace(attachment, in_use=bool(pods))
            if any(map(_wants_volumes, pods)):
                cluster.put(replace(attachment, unwanted_ms=None))
                return None
            unwanted_ms = now_ms if attachment.unwanted_ms is None else attachment.unwanted_ms
            attachment = replace(attachment, unwanted_ms=unwanted_ms)
            due_ms = self._detach_begins_ms(attachment, unwanted_ms)
            if due_ms is not None and due_ms <= now_ms:
                due_ms = now_ms + cluster.settings.attach_time_ms
                attachment = replace(attachment, detached_ms=due_ms)
        if due_ms is None or due_ms > now_ms:
            cluster.put(attachment)
            return due_ms
        cluster.remove(attachment)
        for resource, given in self._given_for(attachment.volume):
            if given.spec.node_name == attachment.node:
                remove(cluster, resource)
        return None

    def _detach_begins_ms(self, attachment: Attachment, unwanted_ms: int) -> int | None:
        node = self.cluster.nodes.get(attachment.node)
        is_out_of_service = node is not None and any(taint.key == OUT_OF_SERVICE for taint in node.taints)
        if not attachment.in_use or is_out_of_service or attachment.key in self._revoked:
            return attachment.attached_ms
        return None if node is not None and node.ready else unwanted_ms + FORCED_DETACH_MS

    def _reports(self, node: str) -> bool:
        """Whether the node's kubelet can say which volumes it has in use."""
        cluster = self.cluster
        return is_up(cluster.nodes.get(node)) or node in self._left_alive or node in cluster.table(UnlistedNode)

    def _hold_back(self, pod: Pod) -> None:
        if pod.node is None or pod.running or pod.terminating:
            return
        ready_ms = self._volumes_ready_ms(pod)
        if ready_ms is None:
            # The wait explains why a dump's pod had long been unready, and it ends when the volume comes.
            store(self.cluster, replace(pod, volumes_ready_ms=None, broken=False))
        elif pod.volumes_ready_ms is None or ready_ms > max(pod.volumes_ready_ms, pod.bound_ms, 0):
            store(self.cluster, replace(pod, volumes_ready_ms=max(ready_ms, self.cluster.now_ms)))

    def _volumes_ready_ms(self, pod: Pod) -> int | None:
        cluster = self.cluster
        for claim in claims_of(cluster, pod):
            # A claim with a selected node gets its volume within this instant, so only the attach can take time.
            is_coming = SELECTED_NODE in claim.metadata.annotations and not cluster.settings.attach_time_ms
            if not is_coming and not is_bound(cluster, claim):
                return None
        ready_ms = 0
        for volume in volumes_to_attach(cluster, pod):
            attachment = self._attachments.get(f"{volume}/{pod.node}")
            if attachment is None or attachment.detached_ms is not None:
                return None
            ready_ms = max(ready_ms, attachment.attached_ms)
            if cluster.settings.attach_time_ms and attachment.attached_ms < pod.bound_ms == cluster.now_ms:
                cluster.assume(
                    "A disk stays attached for a pod that follows another on the same node. A real one may be detached"
                    " and attached again, which takes twice as long as an attach (volumeAttach)."
                )
        return ready_ms

    def _note_unknown_driver(self, volume: PersistentVolume) -> None:
        if not volume.driver or not volume.is_exclusive or self.cluster.resource("CSIDriver", "", volume.driver):
            return
        users = self._index.placed_users(volume.metadata.name)
        if len({pod.node for pod in users}) > 1 and not all(pod.running for pod in users):
            self.cluster.assume(
                f"Volumes of {volume.driver} need no attaching, so two nodes can use one at once (add its CSIDriver)."
            )

    def _given_for(self, volume: str) -> list[tuple[Resource, VolumeAttachment]]:
        if not self._given[volume]:
            return []
        found = (self.cluster.resource("VolumeAttachment", "", name) for name in sorted(self._given[volume]))
        return [(resource, resource.manifest.view(VolumeAttachment)) for resource in found if resource]

    def _enqueue_users(self, claim: str) -> None:
        for key in self._index.users[claim]:
            if (pod := self.cluster.pods[key]).node is not None and not pod.running:
                self.enqueue(_POD + key)

    def _pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        pod = new or old
        if pod is None or not pod.template.spec.volumes or not (pod.node or (old and old.node)):
            return
        if old and new and old.node == new.node and _wants_volumes(old) == _wants_volumes(new):
            return
        for claim in claims_of(self.cluster, pod):
            if claim.spec.volume_name:
                self.enqueue(claim.spec.volume_name)
            if new is not None:
                self.enqueue(_POD + new.key)

    def _node_changed(self, old: Node | None, new: Node | None) -> None:
        node = new or old
        if node is None or not self._attachments:
            return
        if old and new and (old.failed_ms, old.condition, old.taints) == (new.failed_ms, new.condition, new.taints):
            return
        for attachment in self._index.attachments_on(node.name):
            self.enqueue(attachment.volume)
            if new is None and is_up(old):
                self._left_alive.add(node.name)

    def _resource_changed(self, old: Resource | None, new: Resource | None) -> None:
        resource = new or old
        if resource is None:
            return
        if resource.kind == CLAIM:
            if volume := resource.manifest.view(PersistentVolumeClaim).spec.volume_name:
                self.enqueue(volume)
            self._enqueue_users(f"{resource.namespace}/{resource.name}")
        elif resource.kind == VOLUME:
            self._volume_changed(resource.name)
        elif resource.kind == "CSIDriver":
            for each in self.cluster.resources(VOLUME):
                if each.manifest.view(PersistentVolume).driver == resource.name:
                    self._volume_changed(each.name)
        elif resource.kind == "VolumeAttachment" and (given := resource.manifest.view(VolumeAttachment)).volume:
            self.enqueue(given.volume)
            if new is not None:
                self._given.add(given.volume, resource.name)
            else:
                self._given.discard(given.volume, resource.name)
                self._revoked.add(f"{given.volume}/{given.spec.node_name}")

    def _volume_changed(self, name: str) -> None:
        self.enqueue(name)
        for claim in self._index.claims[name]:
            self._enqueue_users(claim)


def _wants_volumes(pod: Pod) -> bool:
    """A deleted pod needs its volumes for as long as its containers are shown running: on a dead node, for ever."""
    return pod.running or not pod.terminating
