from twin.cluster.cluster import Cluster
from twin.cluster.record import Codec, Version


def restored(cluster):
    """As a store would give it back: through JSON, and in another order."""
    writer = Codec(bytes)
    rows = [(version, writer.encode(version.record)) for version in reversed(cluster.versions())]
    reader = Codec(lambda digest: writer.shared[digest].encoded)
    versions = [Version(reader.decode(v.record.stored_as, data), v.since, v.since_ms, v.cause) for v, data in rows]
    return Cluster(versions, cluster.now_ms, cluster.journal.head)
