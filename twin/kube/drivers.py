"""What is known of storage drivers by their names."""

from __future__ import annotations

AWS_DISK, AZURE_DISK, GCE_DISK = "ebs.csi.aws.com", "disk.csi.azure.com", "pd.csi.storage.gke.io"
_CINDER, _VSPHERE = "cinder.csi.openstack.org", "csi.vsphere.vmware.com"
_ISCSI, _FIBRE_CHANNEL = "kubernetes.io/iscsi", "kubernetes.io/fc"

# The field of a PersistentVolume's in-tree source -> the driver that serves it.
IN_TREE_SOURCES = {
    "aws_elastic_block_store": AWS_DISK,
    "azure_disk": AZURE_DISK,
    "cinder": _CINDER,
    "fc": _FIBRE_CHANNEL,
    "gce_persistent_disk": GCE_DISK,
    "iscsi": _ISCSI,
    "vsphere_volume": _VSPHERE,
}
_MIGRATED_PROVISIONERS = {
    "kubernetes.io/aws-ebs": AWS_DISK,
    "kubernetes.io/azure-disk": AZURE_DISK,
    "kubernetes.io/cinder": _CINDER,
    "kubernetes.io/gce-pd": GCE_DISK,
    "kubernetes.io/vsphere-volume": _VSPHERE,
}

# These attach their volumes to a node. Their CSIDriver is seldom in a chart, since it comes with the cluster.
BLOCK_DRIVERS = frozenset(
    {
        *IN_TREE_SOURCES.values(),
        "block.csi.ibm.com",
        "blockvolume.csi.oraclecloud.com",
        "csi.hetzner.cloud",
        "csi.scaleway.com",
        "csi.trident.netapp.io",
        "diskplugin.csi.alibabacloud.com",
        "dobs.csi.digitalocean.com",
        "driver.longhorn.io",
        "ebs.csi.eks.amazonaws.com",
        "linodebs.csi.linode.com",
        "linstor.csi.linbit.com",
        "vpc.block.csi.ibm.io",
    }
)
_CEPH_BLOCK = "rbd.csi.ceph.com"  # Rook puts its namespace in front


def csi_driver(provisioner: str) -> str:
    """The driver that does a provisioner's work: itself, or the one that an in-tree plugin has migrated to."""
    return _MIGRATED_PROVISIONERS.get(provisioner, provisioner)


def is_block_driver(driver: str) -> bool:
    return driver in BLOCK_DRIVERS or driver.endswith(_CEPH_BLOCK)
