# Objects to change, as base -> name -> entries. See ../record_updates.py.
#   needs                   other objects to create first, as base -> changes
#   given                   how the object differs from its base at first
#   strategic, merge, json  a step: kubectl patch of that type
#   apply                   a step: kubectl apply of the base with these changes; those in `given` are not repeated
pod:
  labels-and-annotations: [strategic: {metadata: {labels: {a: b}, annotations: {c: d}}}, strategic: {metadata: {labels: {a: null}}}]
  image: [strategic: {container: {image: "app:latest"}}, strategic: {container: {image: ""}}]
  init-image: [given: {pod: {initContainers: [{name: init, image: "init:1"}]}}, strategic: {pod: {initContainers: [{name: init, image: "init:2"}]}}]
  image-by-merge-patch: [merge: {container: {image: "app:2"}}, merge: {container: {image: "app:latest"}}]
  pull-policy: [strategic: {container: {imagePullPolicy: Always}}, strategic: {container: {imagePullPolicy: IfNotPresent}}]
  env: [strategic: {container: {env: [{name: A, value: "1"}]}}]
  env-value: [given: {container: {env: [{name: A, value: "1"}]}}, strategic: {container: {env: [{name: A, value: "2"}]}}, strategic: {container: {env: [{name: A, value: "1"}]}}]
  args: [given: {container: {args: [a]}}, strategic: {container: {args: [b]}}, strategic: {container: {command: [b]}}]
  resources: [given: &cpu {container: {resources: {requests: {cpu: 500m}}}}, strategic: {container: {resources: {requests: {cpu: "1"}}}}, strategic: {container: {resources: {requests: {cpu: 0.5}}}}]
  requests-removed-under-limits: [given: {container: {resources: {limits: {cpu: "1"}}}}, strategic: {container: {resources: {requests: null}}}]
  ports-and-probes: [strategic: {container: {ports: [{containerPort: 80}]}}, strategic: {container: {readinessProbe: {tcpSocket: {port: 80}}}}]
  priority-class-added: [needs: {priorityclass: {}}, strategic: {pod: {priorityClassName: high}}]
  priority-class-removed: [needs: {priorityclass: {}}, given: {pod: {priorityClassName: high}}, strategic: {pod: {priorityClassName: null}}]
  priority: [strategic: {pod: {priority: 5}}, strategic: {pod: {priority: 0}}, strategic: {pod: {priority: null}}]
  preemption-policy: [strategic: {pod: {preemptionPolicy: Never}}, strategic: {pod: {preemptionPolicy: null}}]
  node-name-set: [strategic: {pod: {nodeName: node-1}}]
  node-name-changed: [given: {pod: {nodeName: node-1}}, strategic: {pod: {nodeName: node-2}}, strategic: {pod: {nodeName: null}}]
  node-selector: [strategic: &in-zone {pod: {nodeSelector: {zone: a}}}, strategic: {pod: {nodeSelector: {}}}]
  affinity:
    - strategic: {pod: &one-term {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [&term {matchExpressions: [&zone {key: zone, operator: In, values: [a]}]}]}}}}}
    - strategic: {pod: {affinity: {}}}
  spread: [strategic: {pod: {topologySpreadConstraints: [&hard {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]}}]
  volumes: [strategic: {pod: {volumes: [{name: scratch, emptyDir: {}}]}}]
  service-account: [strategic: {pod: {serviceAccountName: web}}]
  policies: [strategic: {pod: {restartPolicy: Never}}, strategic: {pod: {schedulerName: other}}, strategic: {pod: {hostNetwork: true}}, strategic: {pod: {securityContext: {runAsUser: 1}}}]
  defaults-removed: [strategic: {pod: {restartPolicy: null, dnsPolicy: null, schedulerName: null, securityContext: null, enableServiceLinks: null}}]
  container-added: [strategic: {pod: {containers: [&side {name: side, image: "side:1"}]}}, strategic: {pod: {initContainers: [*side]}}]
  container-removed: [given: &two {pod: {containers: [&app {name: app, image: "app:1"}, *side]}}, strategic: {pod: {containers: [{name: side, $patch: delete}]}}]
  containers-reordered: [given: *two, merge: {pod: {containers: [*side, *app]}}]
  container-renamed: [json: [{op: replace, path: /spec/containers/0/name, value: other}]]
  ephemeral-container: [strategic: {pod: {ephemeralContainers: [*side]}}]
  toleration-added: [json: [{op: add, path: /spec/tolerations/-, value: &spot {key: spot, operator: Exists}}], json: [{op: add, path: /spec/tolerations/0, value: &gpu {key: gpu, operator: Exists}}]]
  toleration-list-replaced: [strategic: {pod: {tolerations: [*spot]}}]
  toleration-removed: [given: &tolerant {pod: {tolerations: [*spot]}}, json: [{op: remove, path: /spec/tolerations/0}]]
  default-tolerations-removed: [json: [{op: remove, path: /spec/tolerations/1}], strategic: {pod: {tolerations: null}}]
  toleration-changed: [given: *tolerant, json: [{op: add, path: /spec/tolerations/0/effect, value: NoSchedule}]]
  toleration-seconds:
    - json: [{op: replace, path: /spec/tolerations/0/tolerationSeconds, value: 30}]
    - json: [{op: replace, path: /spec/tolerations/0/tolerationSeconds, value: 900}]
    - json: [{op: remove, path: /spec/tolerations/0/tolerationSeconds}]
  tolerate-everything: [strategic: {pod: {tolerations: [{operator: Exists}]}}]
  deadline:
    - strategic: {pod: {activeDeadlineSeconds: 100}}
    - strategic: {pod: {activeDeadlineSeconds: 200}}
    - strategic: {pod: {activeDeadlineSeconds: 50}}
    - strategic: {pod: {activeDeadlineSeconds: null}}
    - strategic: {pod: {activeDeadlineSeconds: 0}}
  grace-period: [strategic: {pod: {terminationGracePeriodSeconds: 10}}, strategic: {pod: {terminationGracePeriodSeconds: 1}}, strategic: {pod: {terminationGracePeriodSeconds: null}}]
  negative-grace-period: [given: {pod: {terminationGracePeriodSeconds: -1}}, strategic: {pod: {terminationGracePeriodSeconds: 1}}, strategic: {pod: {terminationGracePeriodSeconds: 2}}]
  gate-added: [strategic: {pod: &gate {schedulingGates: [{name: a}]}}]
  gates-removed:
    - given: {pod: {schedulingGates: [{name: a}, {name: b}]}}
    - strategic: {pod: {schedulingGates: [{name: c}]}}
    - json: [{op: remove, path: /spec/schedulingGates/0}]
    - strategic: {pod: {schedulingGates: null}}
    - strategic: *in-zone
  gated-selector: [given: {pod: *gate}, strategic: *in-zone, strategic: {pod: {nodeSelector: {zone: b}}}, strategic: {pod: {nodeSelector: {zone: null}}}, strategic: {pod: {nodeSelector: {disk: ssd}, schedulingGates: null}}]
  gated-affinity-added: [given: {pod: *gate}, strategic: {pod: *one-term}, strategic: {pod: {affinity: null}}]
  gated-affinity-narrowed:
    - given: &gated-term {pod: {<<: [*gate, *one-term]}}
    - json: [{op: add, path: /spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms/0/matchExpressions/0, value: &disk {key: disk, operator: Exists}}]
    - json: [{op: add, path: /spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms/0/matchExpressions/-, value: *disk}]
    - json: [{op: add, path: /spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms/0/matchFields, value: [{key: metadata.name, operator: In, values: [node-1]}]}]
  gated-affinity-widened:
    - given: *gated-term
    - json: [{op: add, path: /spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms/-, value: {matchExpressions: [*disk]}}]
    - json: [{op: add, path: /spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms/0/matchExpressions/0/values/-, value: b}]
  gated-preference:
    - given: {pod: *gate}
    - strategic: {pod: {affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: *term}]}}}}
    - strategic: {pod: {affinity: null}}
  gated-pod-affinity: [given: {pod: *gate}, strategic: {pod: &apart {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {app: web}}}]}}}}]
  mirror-annotation: [given: {pod: {nodeName: node-1}}, strategic: {metadata: {annotations: {kubernetes.io/config.mirror: a}}}]
  apparmor-annotation: [strategic: {metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/app: runtime/default}}}]
  deletion-cost: [strategic: {metadata: {annotations: {controller.kubernetes.io/pod-deletion-cost: "-5"}}}, strategic: {metadata: {annotations: {controller.kubernetes.io/pod-deletion-cost: low}}}]
  status: [strategic: {status: {phase: Failed}}]
  apply-unchanged: [apply: {}]
  apply-unchanged-with-tolerations: [given: *tolerant, apply: *tolerant]
  apply-unchanged-with-quantity: [given: &half {container: {resources: {limits: {cpu: 0.5}}}}, apply: *half]
  apply-unchanged-with-priority-class: [needs: {priorityclass: {}}, given: &high {pod: {priorityClassName: high}}, apply: *high]
  apply-unchanged-with-runtime-class:
    - needs: {runtimeclass: {overhead: {podFixed: {cpu: 100m}}, scheduling: {nodeSelector: {sandbox: "true"}, tolerations: [*gpu]}}}
    - given: &sandboxed {pod: {runtimeClassName: sandbox}}
    - apply: *sandboxed
    - strategic: {pod: {overhead: null}}
  apply-unchanged-with-limit-range: [needs: {limitrange: &default-cpu {spec: {limits: [{type: Container, default: {cpu: 500m}}]}}}, apply: {}, strategic: {container: {resources: null}}]
  apply-unchanged-with-match-label-keys: [given: &keyed {metadata: {labels: {track: stable}}, pod: {topologySpreadConstraints: [{<<: *hard, matchLabelKeys: [track]}]}}, apply: *keyed]
  apply-changed: [apply: {container: {image: "app:2"}}, apply: *cpu, apply: *tolerant]
deployment:
  selector: &selector
    - strategic: {spec: {selector: {matchLabels: {track: a}}, template: {metadata: {labels: {track: a}}}}}
    - strategic: {spec: {template: {metadata: {labels: {track: a}}}}}
    - strategic: {spec: {template: {metadata: {labels: {app: other}}}}}
  selector-respelled: [merge: {spec: {selector: {matchLabels: null, matchExpressions: [{key: app, operator: In, values: [web]}]}}}, merge: {spec: {selector: {matchExpressions: []}}}]
  replicas: &replicas [strategic: {spec: {replicas: 3}}, strategic: {spec: {replicas: -1}}, strategic: {spec: {replicas: null}}]
  mutable-fields: [strategic: {spec: {paused: true, minReadySeconds: 5, revisionHistoryLimit: 1, progressDeadlineSeconds: 60}}, strategic: {spec: {minReadySeconds: 60}}]
  min-ready-past-default-deadline: [strategic: {spec: {minReadySeconds: 600}}]
  template-restrictions: [strategic: {pod: {restartPolicy: Never}}, strategic: {pod: {activeDeadlineSeconds: 5}}]
  recreate-strategic: [strategic: &recreate {spec: {strategy: {type: Recreate}}}]
  recreate-merge: [merge: *recreate]
  recreate-json: [json: [{op: replace, path: /spec/strategy/type, value: Recreate}], json: [{op: replace, path: /spec/strategy, value: {type: Recreate}}]]
  recreate-json-remove: [json: [{op: remove, path: /spec/strategy/rollingUpdate}, {op: replace, path: /spec/strategy/type, value: Recreate}]]
  recreate-retain-keys: [strategic: {spec: {strategy: {$retainKeys: [type], type: Recreate}}}]
  recreate-replace-directive: [strategic: {spec: {strategy: {$patch: replace, type: Recreate}}}]
  recreate-null-strategic: [strategic: &recreate-null {spec: {strategy: {type: Recreate, rollingUpdate: null}}}]
  recreate-null-merge: [merge: *recreate-null]
  rolling-from-recreate: [given: *recreate, strategic: &surge {spec: {strategy: {rollingUpdate: {maxSurge: 1}}}}, strategic: &rolling {spec: {strategy: {type: RollingUpdate}}}]
  surge-and-unavailable: [strategic: {spec: {strategy: {rollingUpdate: {maxSurge: 0}}}}, strategic: {spec: {strategy: {rollingUpdate: {maxUnavailable: 0}}}}]
  json-test-defaults:
    - json: [{op: test, path: /spec/strategy/rollingUpdate/maxSurge, value: 25%}, {op: test, path: /spec/template/spec/dnsPolicy, value: ClusterFirst}, {op: replace, path: /spec/replicas, value: 2}]
    - json: [{op: test, path: /spec/replicas, value: 1}]
  json-remove-default: [json: [{op: remove, path: /spec/revisionHistoryLimit}], json: [{op: remove, path: /spec/paused}]]
  json-replace-default: [json: [{op: replace, path: /spec/template/spec/terminationGracePeriodSeconds, value: 5}], json: [{op: replace, path: /spec/template/spec/containers/0/imagePullPolicy, value: Always}]]
  json-replace-absent: [json: [{op: replace, path: /spec/minReadySeconds, value: 5}], json: [{op: replace, path: /spec/template/spec/nodeSelector/zone, value: a}]]
  json-add-under-default:
    - json: [{op: add, path: /spec/template/spec/securityContext/runAsUser, value: 1}]
    - json: [{op: add, path: /spec/template/spec/containers/0/resources/requests, value: {cpu: "1"}}]
    - json: [{op: add, path: /spec/template/spec/containers/0/resources/limits/cpu, value: "1"}]
  json-add-under-empty: [given: {pod: {nodeSelector: {}, tolerations: []}}, json: [{op: add, path: /spec/template/spec/nodeSelector/zone, value: a}], json: [{op: add, path: /spec/template/spec/tolerations/-, value: *spot}]]
  json-test-quantity: [given: *half, json: [{op: test, path: /spec/template/spec/containers/0/resources/limits/cpu, value: 500m}], json: [{op: test, path: /spec/template/spec/containers/0/resources/limits/cpu, value: 0.5}]]
  pull-policy-stays: [strategic: {container: {image: "app:latest"}}, strategic: {container: {imagePullPolicy: null}}, strategic: {container: {image: "app:2"}}]
  containers-by-merge-patch: [given: *cpu, merge: {container: {image: "app:latest"}}, merge: {container: {args: [a]}}]
  container-misnamed: [strategic: {pod: {containers: [{name: ap, args: [a]}]}}, strategic: {pod: {containers: [{image: "app:2"}]}}]
  probe-handler: [given: &http {container: {readinessProbe: {httpGet: {port: 80}}}}, strategic: &tcp {container: {readinessProbe: {tcpSocket: {port: 80}}}}, strategic: {container: {readinessProbe: {httpGet: null, tcpSocket: {port: 80}}}}]
  volume-source: [given: &sourceless {pod: {volumes: [{name: data}]}}, strategic: &config {pod: {volumes: [{name: data, configMap: {name: settings}}]}}, strategic: {pod: {volumes: [{name: data, $retainKeys: [name, configMap], configMap: {name: settings}}]}}]
  service-account-removed: [given: &account {pod: {serviceAccountName: web}}, strategic: {pod: {serviceAccountName: null}}, strategic: {pod: {serviceAccountName: other}}]
  name: [strategic: {metadata: {name: other}}, strategic: {metadata: {name: null}}]
  namespace: [strategic: {metadata: {namespace: other}}, strategic: {metadata: {namespace: default}}, strategic: {metadata: {namespace: null}}]
  uid: [strategic: {metadata: {uid: other}}, strategic: {metadata: {uid: null}}]
  creation-timestamp: [strategic: {metadata: {creationTimestamp: "2020-01-01T00:00:00Z"}}]
  deletion-timestamp: [strategic: {metadata: {deletionTimestamp: "2020-01-01T00:00:00Z"}}, strategic: {metadata: {deletionGracePeriodSeconds: 5}}]
  generation-and-version: [strategic: {metadata: {generation: 7}}, strategic: {metadata: {resourceVersion: "1"}}]
  kind-and-api-version: [merge: {kind: StatefulSet}, merge: {apiVersion: apps/v2}]
  bad-metadata: [strategic: {metadata: {labels: {a: not valid}}}, strategic: {metadata: {labels: {a: 1}}}]
  status: [strategic: {status: {replicas: 7}}, merge: {status: {replicas: 7}, spec: {replicas: 2}}]
  unknown-field: [strategic: {spec: {replica: 3}}, merge: {spec: {replica: 3, replicas: 2}}, json: [{op: add, path: /spec/Replicas, value: 3}]]
  wrong-type: [strategic: {spec: {replicas: "3"}}, merge: {spec: {replicas: "3"}}]
  apply-unchanged: [apply: {}]
  apply-unknown-field: [apply: {spec: {replica: 3}}]
  apply-status: [apply: {status: {replicas: 7}}]
  apply-selector: [apply: {spec: {selector: {matchLabels: {app: other}}, template: {metadata: {labels: {app: other}}}}}]
  apply-fields-left-out: [given: {spec: {minReadySeconds: 5, revisionHistoryLimit: 2}, pod: {<<: *one-term, priorityClassName: high, terminationGracePeriodSeconds: 5}}, apply: {}]
  apply-labels-left-out: [given: {metadata: {labels: {a: "1", b: "2"}, annotations: {a: "1"}}}, strategic: {metadata: {labels: {c: "3"}, annotations: {c: "3"}}}, apply: {metadata: {labels: {a: "1"}}}, apply: {}]
  apply-replicas-left-out: [given: &three {spec: {replicas: 3}}, apply: {}]
  apply-replicas-never-given: [strategic: *three, apply: {container: {image: "app:2"}}]
  apply-replicas-reset: [given: *three, strategic: {spec: {replicas: 5}}, apply: *three]
  apply-container-left-out: [given: *two, apply: {}]
  apply-patched-container-survives: [strategic: {pod: {containers: [*side]}}, apply: {container: {image: "app:2"}}]
  apply-container-renamed: [strategic: *cpu, apply: {container: {name: other}}]
  apply-env-left-out: [given: &a-b {container: {env: [&a {name: A, value: "1"}, &b {name: B, value: "2"}]}}, strategic: &add-c {container: {env: [&c {name: C, value: "3"}]}}, apply: {container: {env: [*b]}}, apply: {}]
  apply-env-emptied: [given: *a-b, strategic: *add-c, apply: {container: {env: []}}]
  apply-env-order: [given: *a-b, json: [{op: add, path: /spec/template/spec/containers/0/env/1, value: *c}], apply: {container: {env: [*b, {name: D, value: "4"}, *a]}}]
  apply-env-duplicates: [given: {container: {env: [*a, *b, {name: A, value: "3"}]}}, apply: *a-b, apply: *a-b]
  apply-env-value-to-reference: [given: *a-b, apply: &reference {container: {env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}}, apply: *a-b]
  apply-patched-env-to-reference: [strategic: *a-b, apply: *reference]
  apply-container-order: [given: *two, apply: {pod: {containers: [*side, *app]}}]
  apply-ports: [given: {container: {ports: [{containerPort: 80, name: http}, {containerPort: 81}]}}, apply: {container: {ports: [{containerPort: 8080, name: http}]}}]
  apply-ports-with-one-number: [given: &dns {container: {ports: [{containerPort: 53, protocol: TCP}]}}, apply: {container: {ports: [{containerPort: 53, protocol: TCP}, {containerPort: 53, protocol: UDP}]}}, apply: *dns]
  apply-args: [given: {container: {args: [a, b]}}, strategic: {container: {args: [c]}}, apply: {container: {args: [a, b]}}, apply: {}]
  apply-volume-left-out: [given: {pod: {volumes: [{name: data, emptyDir: {}}, {name: logs, emptyDir: {}}]}}, strategic: {pod: {volumes: [{name: extra, emptyDir: {}}]}}, apply: &scratch {pod: {volumes: [{name: data, emptyDir: {}}]}}]
  apply-volume-source: [given: *scratch, apply: *config, apply: *sourceless]
  apply-sourceless-volume: [given: *sourceless, apply: *sourceless, apply: *config]
  apply-over-patched-volume: [strategic: *scratch, apply: *config]
  apply-probe-handler: [given: *http, apply: *tcp, apply: {}]
  apply-over-patched-probe: [strategic: *http, apply: *tcp]
  apply-tolerations: [given: *tolerant, json: [{op: add, path: /spec/template/spec/tolerations/-, value: *gpu}], apply: *tolerant, apply: {}]
  apply-patched-fields-survive: [strategic: {pod: {tolerations: [*spot], nodeSelector: {zone: a}}, spec: {template: {metadata: {annotations: {restarted: "1"}}}}}, apply: {container: {image: "app:2"}}]
  apply-map-left-out: [given: *in-zone, strategic: &on-ssd {pod: {nodeSelector: {disk: ssd}}}, apply: {}]
  apply-map-emptied: [given: *in-zone, strategic: *on-ssd, apply: {pod: {nodeSelector: {}}}]
  apply-resources-left-out: [given: *cpu, strategic: {container: {resources: {limits: {memory: 1Gi}}}}, apply: {container: {resources: {}}}, apply: {}]
  apply-affinity-swapped: [given: {pod: *apart}, apply: {pod: *one-term}]
  apply-spread-left-out: [given: {pod: {topologySpreadConstraints: [*hard, &hosts {<<: *hard, topologyKey: host}]}}, apply: {pod: {topologySpreadConstraints: [*hosts]}}, apply: {}]
  apply-spread-softened: [given: &only-hard {pod: {topologySpreadConstraints: [*hard]}}, apply: &only-soft {pod: {topologySpreadConstraints: [&soft {<<: *hard, maxSkew: 2, whenUnsatisfiable: ScheduleAnyway}]}}]
  apply-spread-same-key-added: [given: *only-hard, apply: &both {pod: {topologySpreadConstraints: [*hard, *soft]}}, apply: *both]
  apply-spread-same-key-unchanged: [given: *both, apply: *both]
  apply-spread-same-key-first-kept: [given: *both, apply: *only-hard, apply: *only-hard]
  apply-spread-same-key-second-kept: [given: *both, apply: *only-soft]
  apply-spread-same-key-changed: [given: *both, apply: {pod: {topologySpreadConstraints: [*hard, {<<: *soft, maxSkew: 3}]}}]
  apply-finalizers: [given: {metadata: {finalizers: [example.com/a, example.com/b]}}, strategic: {metadata: {finalizers: [example.com/c]}}, apply: {metadata: {finalizers: [example.com/b]}}, apply: {}]
  apply-nulls: [strategic: {spec: {replicas: 3}, pod: {nodeSelector: {zone: a, disk: ssd}, tolerations: [*spot]}}, apply: {spec: {replicas: null}, pod: {nodeSelector: {zone: null}, tolerations: null}}]
  apply-null-again: [given: &no-selector {pod: {nodeSelector: null}}, strategic: *in-zone, apply: *no-selector]
  apply-null-in-new-map: [apply: {pod: {nodeSelector: {zone: a, disk: null}}}]
  apply-recreate-and-back: [apply: *recreate, apply: *rolling, apply: *recreate, apply: {}]
  apply-recreate-from-declared: [given: *surge, apply: *recreate, apply: *surge]
  apply-rolling-over-patched-recreate: [strategic: *recreate-null, apply: {}, apply: *surge]
  apply-rolling-type-again: [given: *rolling, strategic: *surge, apply: *rolling]
  apply-pull-policy-stays: [apply: {container: {image: "app:latest"}}]
  apply-service-account-left-out: [given: *account, apply: {}]
replicaset:
  selector: *selector
  replicas: *replicas
  template: [strategic: {spec: {minReadySeconds: 5}, container: {image: "app:2"}}]
replicationcontroller:
  selector: [strategic: {spec: {selector: {app: other}, template: {metadata: {labels: {app: other}}}}}, strategic: {spec: {selector: {app: web}}}]
  defaulted-selector: [strategic: {spec: {template: {metadata: {labels: {app: other}}}}}, strategic: {spec: {selector: null, template: {metadata: {labels: {app: other}}}}}]
  replicas: *replicas
  apply-template: [apply: {container: {image: "app:2"}}, apply: {spec: {template: {metadata: {labels: {app: other}}}}}]
daemonset:
  selector: *selector
  template: [strategic: {spec: {minReadySeconds: 5, revisionHistoryLimit: 1}}, strategic: *in-zone]
  on-delete-strategic: [strategic: &on-delete {spec: {updateStrategy: {type: OnDelete}}}]
  on-delete-merge: [merge: *on-delete]
  on-delete-null: &on-delete-null [strategic: {spec: {updateStrategy: {type: OnDelete, rollingUpdate: null}}}, strategic: {spec: {updateStrategy: {type: RollingUpdate}}}]
  surge: [strategic: {spec: {updateStrategy: {rollingUpdate: {maxSurge: 1}}}}, strategic: {spec: {updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}}}]
  apply-on-delete: [apply: *on-delete, apply: {}]
statefulset:
  selector: *selector
  replicas: *replicas
  template: [strategic: {container: {image: "app:2"}}, strategic: {pod: {restartPolicy: Never}}]
  invalid-template: [strategic: {container: {resources: {requests: {cpu: "2"}, limits: {cpu: "1"}}}}]
  service-name: [given: {spec: {serviceName: web}}, strategic: {spec: {serviceName: other}}]
  pod-management-policy: [strategic: {spec: {podManagementPolicy: Parallel}}, strategic: {spec: {podManagementPolicy: OrderedReady}}]
  revision-history-limit: [strategic: {spec: {revisionHistoryLimit: 3}}]
  min-ready-seconds: [strategic: {spec: {minReadySeconds: 5}}]
  ordinals: [strategic: {spec: {ordinals: {start: 2}}}]
  retention-policy: [strategic: {spec: {persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}}]
  partition: [json: [{op: replace, path: /spec/updateStrategy/rollingUpdate/partition, value: 2}], strategic: {spec: {updateStrategy: {rollingUpdate: {maxUnavailable: 2}}}}]
  claim-template-added: [strategic: &claims {spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}]
  claim-template-changed:
    - given: *claims
    - json: [{op: replace, path: /spec/volumeClaimTemplates/0/spec/resources/requests/storage, value: 2Gi}]
    - json: [{op: replace, path: /spec/volumeClaimTemplates/0/spec/resources/requests/storage, value: 1024Mi}]
    - json: [{op: add, path: /spec/volumeClaimTemplates/0/metadata/labels, value: {a: b}}]
  on-delete-strategic: [strategic: *on-delete]
  on-delete-merge: [merge: *on-delete]
  on-delete-null: *on-delete-null
  apply-on-delete: [apply: *on-delete]
  apply-on-delete-from-declared: [given: {spec: {updateStrategy: {type: RollingUpdate}}}, apply: *on-delete, apply: {}]
  apply-claim-templates: [given: *claims, apply: *claims, apply: {}]
  apply-policy-left-out: [given: {spec: {podManagementPolicy: Parallel}}, apply: {}]
job:
  parallelism: [strategic: {spec: {parallelism: 3}}, strategic: {spec: {parallelism: 0}}]
  completions: [strategic: {spec: {completions: 3}}, strategic: {spec: {completions: 3, parallelism: 3}}, strategic: {spec: {completions: null}}]
  indexed-completions: [given: {spec: &indexed {completionMode: Indexed, completions: 2, parallelism: 2}}, strategic: {spec: {completions: 3}}, strategic: {spec: {completions: 3, parallelism: 3}}]
  indexed-completions-from-unequal: [given: {spec: {<<: *indexed, completions: 5}}, strategic: {spec: {completions: 3, parallelism: 3}}]
  completion-mode: [strategic: {spec: {completionMode: Indexed}}]
  limits: [strategic: {spec: {backoffLimit: 1}}, strategic: {spec: {activeDeadlineSeconds: 60}}, strategic: {spec: {activeDeadlineSeconds: 90}}, strategic: {spec: {ttlSecondsAfterFinished: 5}}]
  per-index-back-off: [given: {spec: {<<: *indexed, backoffLimitPerIndex: 1}}, strategic: {spec: {backoffLimitPerIndex: 2}}, strategic: {spec: {maxFailedIndexes: 1}}]
  pod-failure-policy: [strategic: {spec: {podReplacementPolicy: Failed, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}}}]
  replacement-policy: [strategic: {spec: {podReplacementPolicy: Failed}}]
  success-policy: [given: {spec: *indexed}, strategic: {spec: {successPolicy: {rules: [{succeededCount: 1}]}}}]
  managed-by: [strategic: {spec: {managedBy: example.com/queue}}]
  selector: [strategic: {spec: {selector: {matchLabels: {a: b}}}}, strategic: {spec: {manualSelector: true}}]
  template: [strategic: {container: {image: "app:2"}}, strategic: *in-zone, strategic: &pod-labels {spec: {template: {metadata: {labels: {a: b}, annotations: {c: d}}}}}]
  suspended-scheduling: [given: &suspended {spec: {suspend: true}}, strategic: *in-zone, strategic: {pod: *one-term}, strategic: *tolerant, strategic: {pod: *gate}, strategic: *pod-labels]
  suspended-scheduling-removed: [given: {<<: *suspended, pod: {<<: *one-term, nodeSelector: {zone: a}, tolerations: [*spot]}}, strategic: {pod: {affinity: null, nodeSelector: null, tolerations: null}}]
  suspended-other-fields: [given: *suspended, strategic: {container: {image: "app:2"}}, strategic: *cpu, strategic: {pod: *apart}, strategic: *only-hard, strategic: *high]
  suspended-and-resumed: [given: *suspended, strategic: {<<: *in-zone, spec: {suspend: false}}, strategic: *on-ssd]
  suspended-after-start: [given: {status: {startTime: "2025-01-01T00:00:00Z"}}, strategic: {<<: [*suspended, *in-zone]}, strategic: *suspended, strategic: *in-zone]
  apply-unchanged: [apply: {}]
  apply-unchanged-with-labels: [given: *pod-labels, apply: *pod-labels]
  apply-changed: [apply: {container: {image: "app:2"}}, apply: {spec: {parallelism: 2}}, apply: {}]
  apply-completions-left-out: [given: {spec: {completions: 3}}, apply: {}]
service:
  selector-and-ports: [strategic: {spec: {selector: {app: other}}}, strategic: {spec: {ports: [{port: 81}]}}, merge: {spec: {ports: [{port: 81}]}}]
  cluster-ip: [given: &fixed-ip {spec: {clusterIP: 10.96.0.20}}, strategic: {spec: {clusterIP: 10.96.0.21}}, strategic: &headless {spec: {clusterIP: None}}, strategic: {spec: {clusterIP: null, clusterIPs: null}}]
  allocated-to-headless: [strategic: *headless]
  headless: [given: *headless, strategic: *fixed-ip, strategic: &node-port {spec: {type: NodePort}}]
  types: [strategic: *node-port, strategic: {spec: {type: LoadBalancer}}, strategic: {spec: {type: ClusterIP}}]
  external-name: [strategic: {spec: {type: ExternalName, externalName: db.example.com}}, strategic: {spec: {type: ClusterIP, externalName: null, clusterIP: None}}]
  load-balancer-class: [given: {spec: {type: LoadBalancer, loadBalancerClass: example.com/a}}, strategic: {spec: {loadBalancerClass: example.com/b}}, strategic: {spec: {type: ClusterIP}}]
  health-check-port: [given: {spec: {type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: 30001}}, strategic: {spec: {healthCheckNodePort: 30002}}, strategic: {spec: {externalTrafficPolicy: Cluster}}]
  ip-family: [strategic: {spec: {ipFamilies: [IPv6]}}]
  session-affinity: [strategic: {spec: {sessionAffinity: ClientIP}}, strategic: {spec: {sessionAffinity: None}}]
  apply-ip-left-out: [given: *fixed-ip, apply: {}, apply: {spec: {clusterIP: ""}}]
  apply-headless-left-out: [given: *headless, apply: {}]
  apply-type-left-out: [given: *node-port, apply: *node-port, apply: {}]
pvc:
  unbound-size: [strategic: &grow {spec: {resources: {requests: {storage: 3Gi}}}}, strategic: {spec: {resources: {requests: {storage: 2048Mi}}}}]
  bound-size:
    - needs: {storageclass: {allowVolumeExpansion: true}}
    - given: &bound {spec: {storageClassName: fast, volumeName: disk}, status: &bound-status {phase: Bound, capacity: {storage: 2Gi}}}
    - strategic: {spec: {resources: {requests: {storage: 1Gi}}}}
    - strategic: {spec: {resources: {requests: {storage: 4Gi}}}}
    - strategic: *grow
    - strategic: {spec: {resources: {requests: {storage: 2Gi}}}}
  bound-size-without-expansion: [needs: {storageclass: {}}, given: *bound, strategic: *grow]
  bound-size-without-class: [given: {spec: {volumeName: disk}, status: *bound-status}, strategic: *grow]
  bound-size-past-limit-range:
    - needs: {storageclass: {allowVolumeExpansion: true}, limitrange: {spec: {limits: [{type: PersistentVolumeClaim, max: {storage: 2Gi}}]}}}
    - given: *bound
    - strategic: *grow
  class: [strategic: &fast {spec: {storageClassName: fast}}, strategic: {spec: {storageClassName: slow}}, strategic: {spec: {storageClassName: null}}]
  empty-class: [given: {spec: {storageClassName: ""}}, strategic: *fast]
  class-annotation: [given: {metadata: {annotations: {volume.beta.kubernetes.io/storage-class: fast}}}, strategic: {metadata: {annotations: {volume.beta.kubernetes.io/storage-class: slow}}}, strategic: {spec: {storageClassName: slow}}, strategic: *fast]
  volume-name: [strategic: {spec: {volumeName: disk}}, strategic: {spec: {volumeName: other}}]
  modes-and-selector: [strategic: &many {spec: {accessModes: [ReadWriteMany]}}, strategic: &block {spec: {volumeMode: Block}}, strategic: {spec: {selector: {matchLabels: {a: b}}}}]
  unbound-attributes-class: [strategic: &gold {spec: {volumeAttributesClassName: gold}}]
  bound-attributes-class: [given: *bound, strategic: *gold]
  apply-unchanged-with-default-class: [needs: {storageclass: &default-class {metadata: {annotations: {storageclass.kubernetes.io/is-default-class: "true"}}}}, apply: {}]
pv:
  source: [given: &csi {spec: {csi: {driver: disk.example.com, volumeHandle: disk}}}, strategic: {spec: {csi: {volumeHandle: other}}}, strategic: {spec: {csi: null, hostPath: {path: /data}}}]
  expand-secret: [given: *csi, strategic: {spec: {csi: {controllerExpandSecretRef: {name: a, namespace: default}}}}, strategic: {spec: {csi: {controllerExpandSecretRef: {name: b}}}}]
  mutable-fields: [given: *csi, strategic: {spec: {capacity: {storage: 1Gi}, persistentVolumeReclaimPolicy: Delete, mountOptions: [ro]}}, strategic: *many, strategic: *fast]
  claim-ref: [given: *csi, strategic: {spec: {claimRef: {name: data, namespace: default}}}, strategic: {spec: {claimRef: null}}]
  volume-mode: [given: *csi, strategic: *block]
  node-affinity: [given: *csi, strategic: {spec: {nodeAffinity: {required: {nodeSelectorTerms: [*term]}}}}, strategic: {spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [*disk]}]}}}}, strategic: {spec: {nodeAffinity: null}}]
  node-affinity-beta-label:
    - given: *csi
    - strategic: {spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{<<: *zone, key: failure-domain.beta.kubernetes.io/zone}]}]}}}}
    - strategic: {spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{<<: *zone, key: topology.kubernetes.io/zone}]}]}}}}
  attributes-class: [given: *csi, strategic: *gold, strategic: {spec: {volumeAttributesClassName: null}}]
storageclass:
  immutable-fields: [strategic: {provisioner: other.example.com}, strategic: {parameters: {a: b}}, strategic: {reclaimPolicy: Retain}, strategic: &late {volumeBindingMode: WaitForFirstConsumer}]
  mutable-fields: [strategic: {allowVolumeExpansion: true, mountOptions: [ro]}, strategic: {allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [a]}]}]}, strategic: *default-class]
  apply-mode-left-out: [given: *late, apply: {}]
priorityclass:
  immutable-fields: [strategic: {value: 5}, strategic: {preemptionPolicy: Never}, strategic: {preemptionPolicy: PreemptLowerPriority}]
  mutable-fields: [strategic: {description: Urgent, globalDefault: true}]
  second-default: [needs: {priorityclass: {metadata: {name: usual}, globalDefault: true}}, strategic: {globalDefault: true}]
  apply-value: [apply: {value: 5}]
runtimeclass:
  handler: [strategic: {handler: kata}]
  mutable-fields: [strategic: {overhead: {podFixed: {cpu: 100m}}}, strategic: {scheduling: {nodeSelector: {a: b}}}]
node:
  pod-cidr: [strategic: {spec: {podCIDR: 10.0.0.0/24}}, strategic: {spec: {podCIDR: 10.0.1.0/24}}, strategic: {spec: {podCIDR: null, podCIDRs: null}}]
  provider-id: [strategic: {spec: {providerID: "example://a"}}, strategic: {spec: {providerID: "example://b"}}, strategic: {spec: {providerID: null}}]
  external-id: [strategic: {spec: {externalID: a}}]
  taints: [given: &tainted {spec: {taints: [&taint {key: a, effect: NoSchedule}]}}, strategic: &retainted {spec: {taints: [{key: b, effect: NoExecute}]}}, strategic: {spec: {taints: [*taint, *taint]}}, strategic: {spec: {taints: null}}]
  unschedulable: [strategic: &cordon {spec: {unschedulable: true}}, strategic: {spec: {unschedulable: false}}]
  status: [strategic: {status: {allocatable: {cpu: "64"}}}]
  apply-labels: &two-labels [strategic: {metadata: {labels: {patched: "1"}}}, apply: &label-a {metadata: {labels: {a: "1"}}}, apply: {metadata: {labels: {b: "2"}}}]
  apply-label-keeps-patched-taints: [strategic: *tainted, strategic: *cordon, apply: *label-a]
  apply-label-drops-applied-taints: [given: *tainted, strategic: *cordon, apply: *label-a]
  apply-taints: [strategic: *tainted, apply: *retainted]
namespace:
  name-label: [strategic: {metadata: {labels: {kubernetes.io/metadata.name: other}}}, strategic: {metadata: {labels: null}}, json: [{op: add, path: /metadata/labels/team, value: a}]]
  finalizers: [merge: {spec: {finalizers: []}}]
  pod-security-label: [strategic: {metadata: {labels: {pod-security.kubernetes.io/enforce: strict}}}, strategic: {metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}}]
  apply-labels: *two-labels
  apply-labels-left-out: [given: *label-a, apply: {}]
pdb:
  limits: [given: &min-one {spec: {minAvailable: 1}}, strategic: {spec: {minAvailable: 50%}}, strategic: &max-one {spec: {maxUnavailable: 1}}, strategic: {spec: {minAvailable: null, maxUnavailable: 1}}]
  selector: [strategic: {spec: {selector: {matchLabels: {track: a}}}}, merge: {spec: {selector: {matchLabels: {app: other}}}}]
  eviction-policy: [strategic: {spec: {unhealthyPodEvictionPolicy: AlwaysAllow}}]
  apply-limit-swapped: [given: *min-one, apply: *max-one]
  apply-over-patched-limit: [strategic: *min-one, apply: *max-one]
  apply-selector: [apply: &wider {spec: {selector: {matchLabels: {track: a}}}}, apply: *wider, apply: {}]
limitrange:
  limits: [given: &max-two {spec: {limits: [{type: Container, max: {cpu: "2"}}]}}, json: [{op: replace, path: /spec/limits/0/max/cpu, value: "1"}], strategic: {spec: {limits: [{type: Container, max: {cpu: "1"}}]}}]
  apply-limits: [given: *max-two, apply: *max-two, apply: *default-cpu]
hpa:
  bounds: [strategic: {spec: {minReplicas: 6}}, strategic: {spec: {minReplicas: 0}}, strategic: {spec: {minReplicas: 6, maxReplicas: 8}}]
  target: [strategic: {spec: {scaleTargetRef: {name: other}}}]
  default-metric: [json: [{op: replace, path: /spec/metrics/0/resource/target/averageUtilization, value: 50}], strategic: {spec: {metrics: null}}]
  apply-left-out: [given: {spec: {minReplicas: 2, behavior: {scaleDown: {stabilizationWindowSeconds: 60}}}}, apply: {}]
configmap:
  data: [strategic: &more-data {data: {b: Mg==}}, apply: {data: {a: "2"}}]
  immutable: &immutable [strategic: {immutable: true}, strategic: *more-data, strategic: {immutable: false}, strategic: {immutable: null}, strategic: *label-a]
  immutable-binary-data: [given: {immutable: true}, strategic: {binaryData: {b: Mg==}}]
  apply-immutable: [given: {immutable: true}, apply: {immutable: true}, apply: {immutable: true, data: {a: "2"}}, apply: {}]
secret:
  immutable: *immutable
  type: [strategic: {type: example.com/other}, strategic: {type: Opaque}]
  string-data: [strategic: {stringData: {b: "2"}}, strategic: {immutable: true}, strategic: {stringData: {b: "2"}}, strategic: {stringData: {b: "3"}}]
  apply-string-data-left-out: [given: {stringData: {b: "2"}}, apply: {}]
rolebinding:
  role-ref: &role-ref [strategic: {roleRef: {name: edit}}, strategic: {subjects: [{kind: Group, name: readers}]}]
  apply-role-ref: [apply: {roleRef: {name: edit}}]
clusterrolebinding:
  role-ref: *role-ref
widget:
  strategic: [&crd {needs: {crd: {}}}, strategic: {spec: {size: 2}}]
  merge: [*crd, given: &parts {spec: {parts: [*a, *b], options: {a: "1"}}}, merge: {spec: {size: null, parts: [*c], options: {b: "2"}}}]
  json: [*crd, given: *parts, json: [{op: add, path: /spec/parts/-, value: *c}], json: [{op: remove, path: /spec/colour}]]
  status-and-metadata: [*crd, merge: {status: {ready: true}}, merge: {metadata: {name: other}}, merge: {metadata: {colour: red}}]
  apply-lists-replaced: [*crd, given: *parts, json: [{op: add, path: /spec/parts/-, value: *c}], apply: *parts, apply: {spec: {parts: [*b]}}]
  apply-left-out: [*crd, given: *parts, merge: {spec: {colour: red, options: {b: "2"}}}, apply: {spec: {options: {}}}, apply: {}]
  apply-nulls: [*crd, merge: {spec: {colour: red}}, apply: {spec: {colour: null}}]
  apply-finalizers: [*crd, given: &held {metadata: {finalizers: [example.com/a]}}, merge: {metadata: {finalizers: [example.com/a, example.com/b]}}, apply: *held]
