about: Jobs run in waves, wait 10 s and then 20 s after losing a pod, and stop at their limits or when suspended.
scenario:
  name: job-waves-and-back-off
  cluster:
    nodeGroups:
      - {name: old, count: 2, labels: {pool: old}}
    objects:
      - apiVersion: batch/v1
        kind: Job
        metadata: {name: waves}
        spec:
          parallelism: 2
          completions: 5
          template:
            metadata: {labels: {app: waves}, annotations: {cluster-twin/run-time: 14s}}
            spec: {containers: [{name: main, image: 'app:1'}], restartPolicy: Never}
      - apiVersion: batch/v1
        kind: Job
        metadata: {name: queue}
        spec:
          parallelism: 3
          template:
            metadata: {labels: {app: queue}, annotations: {cluster-twin/run-time: 14s}}
            spec: {containers: [{name: main, image: 'app:1'}], restartPolicy: Never}
      - apiVersion: batch/v1
        kind: Job
        metadata: {name: lossy}
        spec:
          template:
            metadata: {labels: {app: lossy}}
            spec: {containers: [{name: main, image: 'app:1'}], restartPolicy: Never}
      - apiVersion: batch/v1
        kind: Job
        metadata: {name: fragile}
        spec:
          parallelism: 2
          completions: 2
          backoffLimit: 0
          template:
            metadata: {labels: {app: fragile}}
            spec: {containers: [{name: main, image: 'app:1'}], restartPolicy: Never}
      - apiVersion: batch/v1
        kind: Job
        metadata: {name: late}
        spec:
          activeDeadlineSeconds: 20
          template:
            metadata: {labels: {app: late}}
            spec: {containers: [{name: main, image: 'app:1'}], restartPolicy: Never}
      - apiVersion: batch/v1
        kind: Job
        metadata: {name: held}
        spec:
          parallelism: 3
          completions: 9
          suspend: true
          template:
            metadata: {labels: {app: held}}
            spec: {containers: [{name: main, image: 'app:1'}], restartPolicy: Never}
  timeline:
    - {at: 10, action: delete, kind: Pod, selector: app=lossy}
    - {at: 10, action: delete, kind: Pod, selector: app=fragile}
    - {at: 10, action: patch, kind: Job, name: held, patch: {spec: {suspend: false}}}
    - {at: 22, action: patch, kind: Job, name: held, patch: {spec: {parallelism: 1}}}
    - {at: 32, action: delete, kind: Pod, selector: app=lossy}
    - {at: 34, action: patch, kind: Job, name: held, patch: {spec: {suspend: true}}}
    - {at: 46, action: patch, kind: Job, name: held, patch: {spec: {suspend: false}}}
probes:
  - {at: 6, workload: job/lossy, key: pool, omit: [messages]}
  - {at: 6, workload: job/fragile, key: pool, omit: [messages]}
  - {at: 6, workload: job/held, key: pool, omit: [messages]}
  - {at: 9, workload: job/waves, key: pool, omit: [messages]}
  - {at: 9, workload: job/queue, key: pool, omit: [messages]}
  - {at: 14, workload: job/late, key: pool, omit: [messages]}
  - {at: 16, workload: job/lossy, key: pool, omit: [messages]}
  - {at: 17, workload: job/held, key: pool, omit: [messages]}
  - {at: 27, workload: job/waves, key: pool, omit: [messages]}
  - {at: 27, workload: job/queue, key: pool, omit: [messages]}
  - {at: 27, workload: job/lossy, key: pool, omit: [messages]}
  - {at: 27, workload: job/fragile, key: pool, omit: [messages]}
  - {at: 27, workload: job/late, key: pool, omit: [messages]}
  - {at: 28, workload: job/held, key: pool, omit: [messages]}
  - {at: 40, workload: job/held, key: pool, omit: [messages]}
  - {at: 43, workload: job/waves, key: pool, omit: [messages]}
  - {at: 47, workload: job/lossy, key: pool, omit: [messages]}
  - {at: 54, workload: job/held, key: pool, omit: [messages]}
  - {at: 60, workload: job/waves, key: pool, omit: [messages]}
  - {at: 60, workload: job/lossy, key: pool, omit: [messages]}
  - {at: 60, workload: job/fragile, key: pool, omit: [messages]}
runs: 2
observed:
  - {at: 6, namespace: default, workload: job/lossy, key: pool, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1], domains: {old: 1}}
  - {at: 6, namespace: default, workload: job/fragile, key: pool, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [2], domains: {old: 2}}
  - {at: 6, namespace: default, workload: job/held, key: pool, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0], domains: {old: 0}}
  - {at: 9, namespace: default, workload: job/waves, key: pool, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [2], domains: {old: 2}}
  - {at: 9, namespace: default, workload: job/queue, key: pool, ready: 3, pending: 0, terminating: 0, unlabelled: 0, counts: [3], domains: {old: 3}}
  - {at: 14, namespace: default, workload: job/late, key: pool, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1], domains: {old: 1}}
  - {at: 16, namespace: default, workload: job/lossy, key: pool, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0], domains: {old: 0}}
  - {at: 17, namespace: default, workload: job/held, key: pool, ready: 3, pending: 0, terminating: 0, unlabelled: 0, counts: [3], domains: {old: 3}}
  - {at: 27, namespace: default, workload: job/waves, key: pool, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [2], domains: {old: 2}}
  - {at: 27, namespace: default, workload: job/queue, key: pool, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0], domains: {old: 0}}
  - {at: 27, namespace: default, workload: job/lossy, key: pool, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1], domains: {old: 1}}
  - {at: 27, namespace: default, workload: job/fragile, key: pool, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0], domains: {old: 0}}
  - {at: 27, namespace: default, workload: job/late, key: pool, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0], domains: {old: 0}}
  - {at: 28, namespace: default, workload: job/held, key: pool, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1], domains: {old: 1}}
  - {at: 40, namespace: default, workload: job/held, key: pool, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0], domains: {old: 0}}
  - {at: 43, namespace: default, workload: job/waves, key: pool, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1], domains: {old: 1}}
  - {at: 47, namespace: default, workload: job/lossy, key: pool, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0], domains: {old: 0}}
  - {at: 54, namespace: default, workload: job/held, key: pool, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1], domains: {old: 1}}
  - {at: 60, namespace: default, workload: job/waves, key: pool, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0], domains: {old: 0}}
  - {at: 60, namespace: default, workload: job/lossy, key: pool, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1], domains: {old: 1}}
  - {at: 60, namespace: default, workload: job/fragile, key: pool, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0], domains: {old: 0}}
