# At the cut each Job has a terminating pod. Its policy forgives an eviction, and counts a plain delete.
name: jobs
settings: {podShutdown: 30}
cluster:
  nodeGroups: [{name: node, count: 2}]
  objects:
    - apiVersion: batch/v1
      kind: Job
      metadata: {name: evicted}
      spec: &job
        parallelism: 2
        completions: 4
        backoffLimit: 1
        podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}
        template:
          metadata: {annotations: {cluster-twin/run-time: 5m}}
          spec: {restartPolicy: Never, containers: [{name: main, image: "batch:1"}]}
    - {apiVersion: batch/v1, kind: Job, metadata: {name: deleted}, spec: *job}
    - apiVersion: batch/v1
      kind: CronJob
      metadata: {name: scheduled}
      spec: {schedule: "* * * * *", concurrencyPolicy: Forbid, jobTemplate: {spec: *job}}
timeline:
  - {at: 110, action: delete, kind: Pod, workload: job/evicted, count: 1, evict: true}
  - {at: 110, action: delete, kind: Pod, workload: job/deleted, count: 1}
  - {at: 170, action: delete, kind: Pod, workload: job/evicted, count: 1, evict: true}
  - {at: 170, action: delete, kind: Pod, workload: job/deleted, count: 1}
