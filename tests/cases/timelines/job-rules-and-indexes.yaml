about: Exit-code rules, limits and back-off for each index, managedBy, and a TTL that frees a Job's name.
scenario:
  name: job-rules-and-indexes
  cluster:
    nodeGroups: [{name: worker, count: 1}]
    objects:
    - {apiVersion: batch/v1, kind: Job, metadata: {name: fatal}, spec: {completionMode: Indexed, completions: 3, parallelism: 3, podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: NotIn, values: [1, 2]}}]}, template: {metadata: {labels: {app: fatal}, annotations: {cluster-twin/run-time: 1h}}, spec: {restartPolicy: Never, containers: [{name: main, image: 'app:1'}]}}}}
    - {apiVersion: batch/v1, kind: Job, metadata: {name: forgiven}, spec: {backoffLimit: 0, podFailurePolicy: {rules: [{action: Ignore, onExitCodes: {operator: In, values: [137, 143]}}]}, template: {metadata: {labels: {app: forgiven}, annotations: {cluster-twin/run-time: 1h}}, spec: {restartPolicy: Never, containers: [{name: main, image: 'app:1'}]}}}}
    - {apiVersion: batch/v1, kind: Job, metadata: {name: other-code}, spec: {podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [42]}}]}, template: {metadata: {labels: {app: other-code}, annotations: {cluster-twin/run-time: 1h}}, spec: {restartPolicy: Never, containers: [{name: main, image: 'app:1'}]}}}}
    - {apiVersion: batch/v1, kind: Job, metadata: {name: code-first}, spec: {podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [143]}}, {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: 'True'}]}]}, template: {metadata: {labels: {app: code-first}, annotations: {cluster-twin/run-time: 1h}}, spec: {restartPolicy: Never, containers: [{name: main, image: 'app:1'}]}}}}
    - {apiVersion: batch/v1, kind: Job, metadata: {name: one-index}, spec: {completionMode: Indexed, completions: 3, parallelism: 3, backoffLimitPerIndex: 0, template: {metadata: {labels: {app: one-index}, annotations: {cluster-twin/run-time: 1h}}, spec: {restartPolicy: Never, containers: [{name: main, image: 'app:1'}]}}}}
    - {apiVersion: batch/v1, kind: Job, metadata: {name: no-index}, spec: {completionMode: Indexed, completions: 3, parallelism: 3, backoffLimitPerIndex: 0, maxFailedIndexes: 0, template: {metadata: {labels: {app: no-index}, annotations: {cluster-twin/run-time: 1h}}, spec: {restartPolicy: Never, containers: [{name: main, image: 'app:1'}]}}}}
    - {apiVersion: batch/v1, kind: Job, metadata: {name: own-back-off}, spec: {completionMode: Indexed, completions: 3, parallelism: 3, backoffLimitPerIndex: 1, template: {metadata: {labels: {app: own-back-off}, annotations: {cluster-twin/run-time: 1h}}, spec: {restartPolicy: Never, containers: [{name: main, image: 'app:1'}]}}}}
    - {apiVersion: batch/v1, kind: Job, metadata: {name: shared-back-off}, spec: {completionMode: Indexed, completions: 3, parallelism: 3, template: {metadata: {labels: {app: shared-back-off}, annotations: {cluster-twin/run-time: 1h}}, spec: {restartPolicy: Never, containers: [{name: main, image: 'app:1'}]}}}}
    - {apiVersion: batch/v1, kind: Job, metadata: {name: fail-index}, spec: {completionMode: Indexed, completions: 3, parallelism: 3, backoffLimitPerIndex: 5, podFailurePolicy: {rules: [{action: FailIndex, onExitCodes: {operator: In, values: [143]}}]}, template: {metadata: {labels: {app: fail-index}, annotations: {cluster-twin/run-time: 1h}}, spec: {restartPolicy: Never, containers: [{name: main, image: 'app:1'}]}}}}
    - {apiVersion: batch/v1, kind: Job, metadata: {name: foreign}, spec: {managedBy: example.com/other, template: {metadata: {labels: {app: foreign}, annotations: {cluster-twin/run-time: 1h}}, spec: {restartPolicy: Never, containers: [{name: main, image: 'app:1'}]}}}}
    - {apiVersion: batch/v1, kind: Job, metadata: {name: expires}, spec: {activeDeadlineSeconds: 12, ttlSecondsAfterFinished: 2, template: {metadata: {labels: {app: expires}, annotations: {cluster-twin/run-time: 1h}}, spec: {restartPolicy: Never, containers: [{name: main, image: 'app:1'}]}}}}
    - {apiVersion: batch/v1, kind: Job, metadata: {name: stays}, spec: {activeDeadlineSeconds: 12, template: {metadata: {labels: {app: stays}, annotations: {cluster-twin/run-time: 1h}}, spec: {restartPolicy: Never, containers: [{name: main, image: 'app:1'}]}}}}
  timeline:
  - {at: 7, action: delete, kind: Pod, selector: 'app in (fatal,one-index,no-index,fail-index),batch.kubernetes.io/job-completion-index=1'}
  - {at: 10, action: delete, kind: Pod, selector: 'app in (own-back-off,shared-back-off),batch.kubernetes.io/job-completion-index!=0'}
  - {at: 12, action: delete, kind: Pod, selector: 'app in (forgiven,other-code,code-first)'}
  - {at: 22, action: apply, objects: [{apiVersion: batch/v1, kind: Job, metadata: {name: expires}, spec: {activeDeadlineSeconds: 12, ttlSecondsAfterFinished: 2, template: {metadata: {labels: {app: expires}, annotations: {cluster-twin/run-time: 1h}}, spec: {restartPolicy: Never, containers: [{name: main, image: 'app:1'}]}}}}]}
  - {at: 42, action: delete, kind: Pod, selector: 'app=own-back-off,batch.kubernetes.io/job-completion-index=1'}
probes:
- {at: 16, workload: job/forgiven, omit: [terminating, domains, counts]}
- {at: 16, workload: job/own-back-off, omit: [terminating, domains, counts]}
- {at: 16, workload: job/foreign, omit: [domains, counts]}
- {at: 29, workload: job/fatal, omit: [domains, counts]}
- {at: 29, workload: job/forgiven, omit: [domains, counts]}
- {at: 29, workload: job/other-code, omit: [domains, counts]}
- {at: 29, workload: job/code-first, omit: [domains, counts]}
- {at: 29, workload: job/one-index, omit: [domains, counts]}
- {at: 29, workload: job/no-index, omit: [domains, counts]}
- {at: 29, workload: job/own-back-off, omit: [domains, counts]}
- {at: 29, workload: job/fail-index, omit: [domains, counts]}
- {at: 29, workload: job/foreign, omit: [domains, counts]}
- {at: 29, workload: job/expires, omit: [domains, counts]}
- {at: 29, workload: job/stays, omit: [domains, counts]}
- {at: 26, workload: job/shared-back-off, omit: [terminating, domains, counts]}
- {at: 39, workload: job/shared-back-off, omit: [domains, counts]}
- {at: 70, workload: job/own-back-off, omit: [domains, counts]}
runs: 2
observed:
  - {at: 16, namespace: default, workload: job/forgiven, key: kubernetes.io/hostname, ready: 0, pending: 0, unlabelled: 0, messages: []}
  - {at: 16, namespace: default, workload: job/own-back-off, key: kubernetes.io/hostname, ready: 1, pending: 0, unlabelled: 0, messages: []}
  - {at: 16, namespace: default, workload: job/foreign, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 29, namespace: default, workload: job/fatal, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 29, namespace: default, workload: job/forgiven, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 29, namespace: default, workload: job/other-code, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 29, namespace: default, workload: job/code-first, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 29, namespace: default, workload: job/one-index, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 29, namespace: default, workload: job/no-index, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 29, namespace: default, workload: job/own-back-off, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 29, namespace: default, workload: job/fail-index, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 29, namespace: default, workload: job/foreign, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 29, namespace: default, workload: job/expires, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 29, namespace: default, workload: job/stays, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 26, namespace: default, workload: job/shared-back-off, key: kubernetes.io/hostname, ready: 1, pending: 0, unlabelled: 0, messages: []}
  - {at: 39, namespace: default, workload: job/shared-back-off, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 70, namespace: default, workload: job/own-back-off, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, messages: []}
