about: The concurrency policies, a late start within and past startingDeadlineSeconds, suspension, and the cascade.
scenario:
  name: cron-job-policies
  cluster:
    nodeGroups: [{name: worker, count: 1}]
    objects:
    - {apiVersion: batch/v1, kind: CronJob, metadata: {name: allow}, spec: {schedule: '@every 60s', jobTemplate: {spec: {template: {metadata: {labels: {app: allow}, annotations: {cluster-twin/run-time: 1h}}, spec: {restartPolicy: Never, containers: [{name: main, image: 'app:1'}]}}}}}}
    - {apiVersion: batch/v1, kind: CronJob, metadata: {name: forbid}, spec: {schedule: '@every 60s', concurrencyPolicy: Forbid, jobTemplate: {spec: {template: {metadata: {labels: {app: forbid}, annotations: {cluster-twin/run-time: 1h}}, spec: {restartPolicy: Never, containers: [{name: main, image: 'app:1'}]}}}}}}
    - {apiVersion: batch/v1, kind: CronJob, metadata: {name: replace}, spec: {schedule: '@every 60s', concurrencyPolicy: Replace, jobTemplate: {spec: {template: {metadata: {labels: {app: replace}, annotations: {cluster-twin/run-time: 1h}}, spec: {restartPolicy: Never, containers: [{name: main, image: 'app:1'}]}}}}}}
    - {apiVersion: batch/v1, kind: CronJob, metadata: {name: late}, spec: {schedule: '@every 60s', concurrencyPolicy: Forbid, jobTemplate: {spec: {activeDeadlineSeconds: 75, template: {metadata: {labels: {app: late}, annotations: {cluster-twin/run-time: 1h}}, spec: {restartPolicy: Never, containers: [{name: main, image: 'app:1'}]}}}}}}
    - {apiVersion: batch/v1, kind: CronJob, metadata: {name: too-late}, spec: {schedule: '@every 60s', concurrencyPolicy: Forbid, startingDeadlineSeconds: 8, jobTemplate: {spec: {activeDeadlineSeconds: 75, template: {metadata: {labels: {app: too-late}, annotations: {cluster-twin/run-time: 1h}}, spec: {restartPolicy: Never, containers: [{name: main, image: 'app:1'}]}}}}}}
    - {apiVersion: batch/v1, kind: CronJob, metadata: {name: resumed}, spec: {schedule: '@every 60s', suspend: true, jobTemplate: {spec: {template: {metadata: {labels: {app: resumed}, annotations: {cluster-twin/run-time: 1h}}, spec: {restartPolicy: Never, containers: [{name: main, image: 'app:1'}]}}}}}}
    - {apiVersion: batch/v1, kind: CronJob, metadata: {name: resumed-late}, spec: {schedule: '@every 60s', suspend: true, startingDeadlineSeconds: 8, jobTemplate: {spec: {template: {metadata: {labels: {app: resumed-late}, annotations: {cluster-twin/run-time: 1h}}, spec: {restartPolicy: Never, containers: [{name: main, image: 'app:1'}]}}}}}}
    - {apiVersion: batch/v1, kind: CronJob, metadata: {name: deleted}, spec: {schedule: '@every 60s', jobTemplate: {spec: {template: {metadata: {labels: {app: deleted}, annotations: {cluster-twin/run-time: 1h}}, spec: {restartPolicy: Never, containers: [{name: main, image: 'app:1'}]}}}}}}
  timeline:
  - {at: 80, action: patch, kind: CronJob, name: resumed, patch: {spec: {suspend: false}}}
  - {at: 80, action: patch, kind: CronJob, name: resumed-late, patch: {spec: {suspend: false}}}
  - {at: 80, action: delete, kind: CronJob, name: deleted}
probes:
- {at: 50, workload: cronjob/allow, omit: [domains, counts]}
- {at: 90, workload: cronjob/allow, omit: [domains, counts]}
- {at: 90, workload: cronjob/resumed, omit: [domains, counts]}
- {at: 90, workload: cronjob/resumed-late, omit: [domains, counts]}
- {at: 90, workload: cronjob/deleted, omit: [domains, counts]}
- {at: 148, workload: cronjob/allow, omit: [domains, counts]}
- {at: 148, workload: cronjob/forbid, omit: [domains, counts]}
- {at: 148, workload: cronjob/replace, omit: [domains, counts]}
- {at: 148, workload: cronjob/late, omit: [domains, counts]}
- {at: 148, workload: cronjob/too-late, omit: [domains, counts]}
- {at: 148, workload: cronjob/resumed, omit: [domains, counts]}
- {at: 148, workload: cronjob/resumed-late, omit: [domains, counts]}
- {at: 148, workload: cronjob/deleted, omit: [domains, counts]}
runs: 2
observed:
  - {at: 50, namespace: default, workload: cronjob/allow, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 90, namespace: default, workload: cronjob/allow, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 90, namespace: default, workload: cronjob/resumed, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 90, namespace: default, workload: cronjob/resumed-late, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 90, namespace: default, workload: cronjob/deleted, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 148, namespace: default, workload: cronjob/allow, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 148, namespace: default, workload: cronjob/forbid, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 148, namespace: default, workload: cronjob/replace, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 148, namespace: default, workload: cronjob/late, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 148, namespace: default, workload: cronjob/too-late, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 148, namespace: default, workload: cronjob/resumed, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 148, namespace: default, workload: cronjob/resumed-late, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 148, namespace: default, workload: cronjob/deleted, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, messages: []}
