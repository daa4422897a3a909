about: Under podReplacementPolicy Failed even a forced delete replaces nothing until pod GC fails the pod, which gives it no exit code.
scenario:
  name: job-pods-on-a-dead-node
  settings: {nodeMonitorGracePeriod: 20}
  cluster:
    nodeGroups: [{name: worker, count: 4}]
    objects:
    - {apiVersion: batch/v1, kind: Job, metadata: {name: forced}, spec: {podReplacementPolicy: Failed, template: {metadata: {labels: {app: forced}, annotations: {cluster-twin/run-time: 1h}}, spec: {restartPolicy: Never, containers: [{name: main, image: 'app:1'}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [worker-0]}]}}]}}, tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 5}]}}}}
    - {apiVersion: batch/v1, kind: Job, metadata: {name: unready}, spec: {parallelism: 3, template: {metadata: {labels: {app: unready}, annotations: {cluster-twin/run-time: 1h}}, spec: {restartPolicy: Never, containers: [{name: main, image: 'app:1'}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [worker-0]}]}}]}}, tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 45}]}}}}
    - {apiVersion: batch/v1, kind: Job, metadata: {name: no-code}, spec: {podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: NotIn, values: [1]}}]}, template: {metadata: {labels: {app: no-code}, annotations: {cluster-twin/run-time: 1h}}, spec: {restartPolicy: Never, containers: [{name: main, image: 'app:1'}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [worker-0]}]}}]}}, tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 5}]}}}}
    - {apiVersion: batch/v1, kind: Job, metadata: {name: disrupted}, spec: {backoffLimit: 0, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: 'True'}]}]}, template: {metadata: {labels: {app: disrupted}, annotations: {cluster-twin/run-time: 1h}}, spec: {restartPolicy: Never, containers: [{name: main, image: 'app:1'}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [worker-0]}]}}]}}, tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 5}]}}}}
    - {apiVersion: batch/v1, kind: Job, metadata: {name: plain-delete}, spec: {backoffLimit: 0, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: 'True'}]}]}, template: {metadata: {labels: {app: plain-delete}, annotations: {cluster-twin/run-time: 1h}}, spec: {restartPolicy: Never, containers: [{name: main, image: 'app:1'}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [worker-0]}]}}]}}, tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 3000}]}}}}
    - {apiVersion: batch/v1, kind: Job, metadata: {name: orphan}, spec: {backoffLimit: 0, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: 'True'}]}]}, template: {metadata: {labels: {app: orphan}, annotations: {cluster-twin/run-time: 1h}}, spec: {restartPolicy: Never, containers: [{name: main, image: 'app:1'}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [worker-1]}]}}]}}, tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 3000}]}}}}
  timeline:
  - {at: 8, action: fail, node: worker-0}
  - {at: 12, action: delete, kind: Pod, selector: app=plain-delete}
  - {at: 20, action: delete, kind: Node, name: worker-1}
  - {at: 70, action: delete, kind: Pod, selector: app=forced, force: true}
  - {at: 110, action: taint, node: worker-0, add: ['node.kubernetes.io/out-of-service=nodeshutdown:NoExecute']}
probes:
- {at: 105, workload: job/forced, omit: [domains, counts, terminating]}
- {at: 105, workload: job/unready, omit: [domains, counts]}
- {at: 105, workload: job/no-code, omit: [domains, counts]}
- {at: 105, workload: job/disrupted, omit: [domains, counts]}
- {at: 150, workload: job/forced, omit: [domains, counts]}
- {at: 150, workload: job/unready, omit: [domains, counts]}
- {at: 150, workload: job/no-code, omit: [domains, counts]}
- {at: 150, workload: job/disrupted, omit: [domains, counts]}
- {at: 150, workload: job/plain-delete, omit: [domains, counts]}
- {at: 150, workload: job/orphan, omit: [domains, counts]}
runs: 2
observed:
  - {at: 105, namespace: default, workload: job/forced, key: kubernetes.io/hostname, ready: 0, pending: 0, unlabelled: 0, messages: []}
  - {at: 105, namespace: default, workload: job/unready, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 3, unlabelled: 0, messages: []}
  - {at: 105, namespace: default, workload: job/no-code, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 1, unlabelled: 0, messages: []}
  - {at: 105, namespace: default, workload: job/disrupted, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 1, unlabelled: 0, messages: []}
  - {at: 150, namespace: default, workload: job/forced, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 150, namespace: default, workload: job/unready, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 150, namespace: default, workload: job/no-code, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 150, namespace: default, workload: job/disrupted, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 150, namespace: default, workload: job/plain-delete, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 150, namespace: default, workload: job/orphan, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, messages: []}
