# The inputs of reference/record_validation.py, which writes the API server's verdicts to validation-more.jsonl.
# Under each kind, a case is "name: {path: value}", laid over that kind's valid object; `~` removes a field.
# In a path, `pod` stands for the pod's spec and `main` for its container.
Pod:
  no-containers: {pod.containers: []}
  no-spec: {spec: ~}
  no-image: {main.image: ~}
  image-with-space: {main.image: "app:1 "}
  no-container-name: {main.name: ~}
  container-name-upper-case: {main.name: Main}
  init-container-same-name: {pod.initContainers: [{name: main, image: a}]}
  sidecar: {pod.initContainers: [{name: side, image: a, restartPolicy: Always, readinessProbe: {tcpSocket: {port: 1}}}]}
  sidecar-lower-case: {pod.initContainers: [{name: side, image: a, restartPolicy: always}]}
  sidecar-on-failure: {pod.initContainers: [{name: side, image: a, restartPolicy: OnFailure}]}
  init-container-with-probe: {pod.initContainers: [{name: i, image: a, readinessProbe: {tcpSocket: {port: 1}}}]}
  container-restart-policy: {main.restartPolicy: Always}
  name-with-underscore: {metadata.name: my_pod}
  name-with-dots: {metadata.name: my.pod}
  no-name: {metadata.name: ~}
  generate-name: {metadata.name: ~, metadata.generateName: web-}
  label-key-with-space: {metadata.labels: {"my app": web}}
  label-key-two-slashes: {metadata.labels: {a/b/c: web}}
  label-key-upper-case-prefix: {metadata.labels: {Example.com/app: web}}
  label-value-64-characters: {metadata.labels: {app: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}}
  label-value-63-characters: {metadata.labels: {app: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}}
  label-value-with-plus: {metadata.labels: {version: 1.2+3}}
  label-value-ends-with-dash: {metadata.labels: {app: web-}}
  label-value-number: {metadata.labels: {version: 1.2}}
  label-value-empty: {metadata.labels: {app: ""}}
  labels-as-list: {metadata.labels: [app=web]}
  labels-beside-metadata: {labels: {app: web}}
  annotation-number: {metadata.annotations: {port: 9090}}
  annotation-key-upper-case: {metadata.annotations: {Example.com/Note: a}}
  annotation-key-with-space: {metadata.annotations: {"a note": a}}
  deletion-cost-word: {metadata.annotations: {controller.kubernetes.io/pod-deletion-cost: high}}
  deletion-cost-plus: {metadata.annotations: {controller.kubernetes.io/pod-deletion-cost: "+5"}}
  deletion-cost-negative: {metadata.annotations: {controller.kubernetes.io/pod-deletion-cost: "-5"}}
  owner-without-uid: {metadata.ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web}]}
  finalizer-with-space: {metadata.finalizers: ["a b"]}
  node-name-upper-case: {pod.nodeName: Node-1}
  node-name-misspelt-key: {pod.nodename: node-1}
  node-name-with-gate: {pod.nodeName: n1, pod.schedulingGates: [{name: example.com/wait}]}
  gate-twice: {pod.schedulingGates: [{name: a}, {name: a}]}
  gate-as-string: {pod.schedulingGates: [wait]}
  gate-with-space: {pod.schedulingGates: [{name: a b}]}
  node-selector-as-list: {pod.nodeSelector: [disk=ssd]}
  node-selector-with-match-labels: {pod.nodeSelector: {matchLabels: {disk: ssd}}}
  node-selector-plural: {pod.nodeSelectors: {disk: ssd}}
  node-selector-wildcard: {pod.nodeSelector: {disk: "*"}}
  scheduler-name-with-space: {pod.schedulerName: My Scheduler}
  scheduler-name-empty: {pod.schedulerName: ""}
  grace-period-negative: {pod.terminationGracePeriodSeconds: -5}
  grace-period-with-unit: {pod.terminationGracePeriodSeconds: 30s}
  restart-policy-lower-case: {pod.restartPolicy: never}
  active-deadline-zero: {pod.activeDeadlineSeconds: 0}
  hostname-with-dot: {pod.hostname: a.b}
  dns-none-without-config: {pod.dnsPolicy: None}
  os-unknown: {pod.os: {name: darwin}}
  os-linux: {pod.os: {name: linux}}
  pull-policy-misspelt: {main.imagePullPolicy: IfNotExists}
  env-number: {main.env: [{name: PORT, value: 8080}]}
  env-without-name: {main.env: [{value: a}]}
  env-name-with-dash: {main.env: [{name: 1-a.b, value: a}]}
  env-value-and-source: {main.env: [{name: A, value: a, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}
  env-empty-source: {main.env: [{name: A, valueFrom: {}}]}
  env-as-mapping: {main.env: {A: a}}
  command-as-string: {main.command: sleep 1}
  mount-without-volume: {main.volumeMounts: [{name: data, mountPath: /data}]}
  mount-without-path: {pod.volumes: [{name: data}], main.volumeMounts: [{name: data}]}
  volume-without-source: {pod.volumes: [{name: data}]}
  volume-two-sources: {pod.volumes: [{name: data, emptyDir: {}, hostPath: {path: /a}}]}
  volume-twice: {pod.volumes: [{name: data}, {name: data}]}
  claim-without-name: {pod.volumes: [{name: data, persistentVolumeClaim: {}}]}
  claim-name-misspelt: {pod.volumes: [{name: data, persistentVolumeClaim: {name: data}}]}
  ephemeral-without-size: {pod.volumes: [{name: d, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce]}}}}]}
  empty-dir-negative-size: {pod.volumes: [{name: d, emptyDir: {sizeLimit: -1Gi}}]}
  probe-without-handler: {main.readinessProbe: {initialDelaySeconds: 5}}
  probe-negative-delay: {main.readinessProbe: {tcpSocket: {port: 80}, initialDelaySeconds: -1}}
  probe-port-quoted: {main.readinessProbe: {httpGet: {port: "8080"}}}
  probe-port-named: {main.readinessProbe: {httpGet: {port: http}}}
  probe-port-too-high: {main.readinessProbe: {tcpSocket: {port: 70000}}}
  liveness-success-threshold: {main.livenessProbe: {tcpSocket: {port: 80}, successThreshold: 2}}
  port-missing: {main.ports: [{hostPort: 80}]}
  port-protocol-lower-case: {main.ports: [{containerPort: 80, protocol: tcp}]}
  port-name-too-long: {main.ports: [{containerPort: 80, name: prometheus-metrics}]}
  port-name-twice: {main.ports: [{containerPort: 80, name: a}, {containerPort: 81, name: a}]}
  host-port-on-two-addresses: {main.ports: [{containerPort: 80, hostPort: 80, hostIP: 10.0.0.1}, {containerPort: 81, hostPort: 80}]}
  host-port-zero: {main.ports: [{containerPort: 80, hostPort: 0}]}
  host-port-negative: {main.ports: [{containerPort: 80, hostPort: -1}]}
  host-ip-not-an-address: {main.ports: [{containerPort: 80, hostPort: 80, hostIP: localhost}]}
  host-network-other-port: {pod.hostNetwork: true, main.ports: [{containerPort: 80, hostPort: 8080}]}
  host-network-port-twice: {pod.hostNetwork: true, main.ports: [{containerPort: 80}, {containerPort: 80}]}
  host-network-quoted: {pod.hostNetwork: "true"}
  host-port-in-init-and-main: {pod.initContainers: [{name: i, image: a, ports: [{containerPort: 1, hostPort: 1}]}], main.ports: [{containerPort: 1, hostPort: 1}]}
  host-network-init-other-port: {pod.hostNetwork: true, pod.initContainers: [{name: i, image: a, ports: [{containerPort: 1, hostPort: 2}]}]}
  cpu-negative: {main.resources: {requests: {cpu: -1}}}
  cpu-with-space: {main.resources: {requests: {cpu: 100 m}}}
  cpu-padded: {main.resources: {requests: {cpu: " 100m "}}}
  cpu-decimal-comma: {main.resources: {requests: {cpu: "0,5"}}}
  cpu-leading-dot: {main.resources: {requests: {cpu: ".5"}}}
  cpu-trailing-dot: {main.resources: {requests: {cpu: "1."}}}
  cpu-below-a-millicore: {main.resources: {requests: {cpu: 0.0001}}}
  cpu-empty: {main.resources: {requests: {cpu: ""}}}
  cpu-true: {main.resources: {requests: {cpu: true}}}
  cpu-percent: {main.resources: {requests: {cpu: 50%}}}
  cpu-upper-case-name: {main.resources: {requests: {CPU: 1}}}
  memory-exponent: {main.resources: {requests: {memory: "129e6"}}}
  memory-exponent-and-unit: {main.resources: {requests: {memory: 1e3Mi}}}
  memory-GiB: {main.resources: {requests: {memory: 1GiB}}}
  memory-unit-alone: {main.resources: {requests: {memory: Mi}}}
  memory-fraction: {main.resources: {requests: {memory: 1.5Gi}}}
  memory-G-request-above-Gi-limit: {main.resources: {requests: {memory: 1Gi}, limits: {memory: 1G}}}
  resource-storage: {main.resources: {requests: {storage: 1Gi}}}
  resource-pods: {main.resources: {requests: {pods: 1}}}
  resource-request-singular: {main.resources: {request: {cpu: 1}}}
  resource-without-requests: {main.resources: {cpu: 1}}
  resource-key-singular: {main.resource: {requests: {cpu: 1}}}
  requests-beside-resources: {main.requests: {cpu: 1}}
  resource-in-kubernetes-domain: {main.resources: {requests: {kubernetes.io/batteries: 0.5}}}
  extended-limit-only: {main.resources: {limits: {example.com/gpu: 1}}}
  extended-request-below-limit: {main.resources: {requests: {example.com/gpu: 1}, limits: {example.com/gpu: 2}}}
  extended-in-thousandths: {main.resources: {limits: {example.com/gpu: 2000m}}}
  huge-pages-alone: {main.resources: {limits: {hugepages-2Mi: 4Mi}}}
  huge-pages-with-memory: {main.resources: {limits: {hugepages-2Mi: 4Mi, memory: 1Gi}}}
  huge-pages-not-a-multiple: {main.resources: {limits: {hugepages-2Mi: 3Mi, memory: 1Gi}}}
  huge-pages-without-size: {main.resources: {limits: {hugepages-big: 4Mi, memory: 1Gi}}}
  claim-not-in-pod: {main.resources: {claims: [{name: gpu}]}}
  pod-level-resources: {pod.resources: {requests: {cpu: 2}}, main.resources: {requests: {cpu: 1}}}
  pod-level-below-containers: {pod.resources: {requests: {cpu: 1}}, main.resources: {requests: {cpu: 2}}}
  pod-level-limit-below-request: {pod.resources: {limits: {cpu: 1}}, main.resources: {requests: {cpu: 2}}}
  pod-level-limit-below-limit: {pod.resources: {limits: {cpu: 1}}, main.resources: {requests: {cpu: 1}, limits: {cpu: 2}}}
  pod-level-storage: {pod.resources: {requests: {ephemeral-storage: 1Gi}}}
  toleration-exists-with-value: {pod.tolerations: [{key: a, operator: Exists, value: b}]}
  toleration-no-key-equal: {pod.tolerations: [{effect: NoSchedule}]}
  toleration-empty: {pod.tolerations: [{}]}
  toleration-key-alone: {pod.tolerations: [{key: a}]}
  toleration-seconds-no-schedule: {pod.tolerations: [{key: a, effect: NoSchedule, tolerationSeconds: 5}]}
  toleration-seconds-no-effect: {pod.tolerations: [{key: a, operator: Exists, tolerationSeconds: 5}]}
  toleration-seconds-quoted: {pod.tolerations: [{key: a, effect: NoExecute, tolerationSeconds: "5"}]}
  toleration-key-wildcard: {pod.tolerations: [{key: "*", operator: Exists}]}
  toleration-key-with-value: {pod.tolerations: [{key: a=b, operator: Exists}]}
  toleration-value-true: {pod.tolerations: [{key: a, value: true}]}
  toleration-values: {pod.tolerations: [{key: a, values: [b]}]}
  toleration-operator-in: {pod.tolerations: [{key: a, operator: In, value: b}]}
  toleration-operator-gt: {pod.tolerations: [{key: a, operator: Gt, value: "1"}]}
  toleration-empty-effect-and-operator: {pod.tolerations: [{key: a, operator: "", effect: ""}]}
  toleration-as-string: {pod.tolerations: ["a=b:NoSchedule"]}
  tolerations-singular: {pod.toleration: [{key: a}]}
  taints-in-pod: {pod.taints: [{key: a, effect: NoSchedule}]}
  spread-label-keys-absent-from-pod: {pod.topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {rev: a}}, matchLabelKeys: [rev]}]}
  spread-label-keys-twice: {pod.topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule, labelSelector: {}, matchLabelKeys: [app, app]}]}
  affinity-label-keys-repeat-selector: {pod.affinity.podAffinity.required: [{topologyKey: z, labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [app]}]}
  affinity-mismatch-keys-repeat-selector: {pod.affinity.podAffinity.required: [{topologyKey: z, labelSelector: {matchLabels: {app: web}}, mismatchLabelKeys: [app]}]}
Deployment:
  no-spec: {spec: ~}
  no-template: {spec.template: ~}
  no-template-labels: {spec.template.metadata: ~}
  replicas-negative: {spec.replicas: -1}
  replicas-fraction: {spec.replicas: 1.5}
  replicas-singular: {spec.replica: 3}
  replicas-in-template: {spec.template.replicas: 3}
  replicas-at-top: {replicas: 3}
  replicas-above-32-bits: {spec.replicas: 3000000000}
  selector-flat: {spec.selector: {app: web}}
  selector-expression: {spec.selector: {matchExpressions: [{key: app, operator: In, values: [web]}]}}
  selector-expression-not-matching: {spec.selector: {matchExpressions: [{key: app, operator: NotIn, values: [web]}]}}
  selector-operator-gt: {spec.selector: {matchExpressions: [{key: app, operator: Gt, values: ["1"]}]}}
  selector-operator-lower-case: {spec.selector: {matchExpressions: [{key: app, operator: in, values: [web]}]}}
  restart-policy-never: {pod.restartPolicy: Never}
  active-deadline: {pod.activeDeadlineSeconds: 5}
  no-image: {main.image: ~}
  image-with-space: {main.image: "app:1 "}
  recreate-with-rolling-update: {spec.strategy: {type: Recreate, rollingUpdate: {maxSurge: 1}}}
  strategy-as-string: {spec.strategy: Recreate}
  strategy-on-delete: {spec.strategy: {type: OnDelete}}
  strategy-surge-one-level-up: {spec.strategy: {maxSurge: 1}}
  update-strategy: {spec.updateStrategy: {type: RollingUpdate}}
  surge-quoted: {spec.strategy.rollingUpdate: {maxSurge: "1"}}
  surge-fractional-percent: {spec.strategy.rollingUpdate: {maxSurge: 12.5%}}
  surge-negative: {spec.strategy.rollingUpdate: {maxSurge: -1}}
  surge-zero-alone: {spec.strategy.rollingUpdate: {maxSurge: 0}}
  both-zero-percent: {spec.strategy.rollingUpdate: {maxSurge: 0%, maxUnavailable: 0}}
  unavailable-above-100-percent: {spec.strategy.rollingUpdate: {maxUnavailable: 101%}}
  min-ready-negative: {spec.minReadySeconds: -1}
  min-ready-above-deadline: {spec.minReadySeconds: 600}
  history-negative: {spec.revisionHistoryLimit: -1}
  paused-quoted: {spec.paused: "true"}
  affinity-in-template: {spec.template.affinity: {}}
  tolerations-in-metadata: {spec.template.metadata.tolerations: []}
  priority-class-upper-case: {pod.priorityClassName: High}
  priority-class-short-key: {pod.priorityClass: high}
  priority-word: {pod.priority: high}
  preemption-policy-misspelt: {pod.preemptionPolicy: never}
  runtime-class-empty: {pod.runtimeClassName: ""}
  overhead-negative: {pod.overhead: {cpu: -1}}
  node-name-with-gate: {pod.nodeName: n1, pod.schedulingGates: [{name: a}]}
  host-network-other-port: {pod.hostNetwork: true, main.ports: [{containerPort: 80, hostPort: 8080}]}
  host-network-port-twice: {pod.hostNetwork: true, main.ports: [{containerPort: 80}, {containerPort: 80}]}
  pod-level-limit-below-request: {pod.resources: {limits: {cpu: 1}}, main.resources: {requests: {cpu: 2}}}
  deletion-cost-word: {spec.template.metadata.annotations: {controller.kubernetes.io/pod-deletion-cost: high}}
  spread-singular: {pod.topologySpreadConstraint: []}
  spread-misspelt-mode: {pod.topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedulable}]}
  spread-no-max-skew: {pod.topologySpreadConstraints: [{topologyKey: z, whenUnsatisfiable: DoNotSchedule}]}
  spread-max-skew-lower-case: {pod.topologySpreadConstraints: [{maxskew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule}]}
  spread-no-selector: {pod.topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule}]}
  spread-min-domains-zero: {pod.topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule, minDomains: 0}]}
  spread-min-domains-soft: {pod.topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: ScheduleAnyway, minDomains: 2}]}
  spread-empty-policy: {pod.topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: ""}]}
  spread-label-keys-without-selector: {pod.topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule, matchLabelKeys: [a]}]}
  spread-label-keys-with-space: {pod.topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule, labelSelector: {}, matchLabelKeys: [a b]}]}
  spread-mismatch-label-keys: {pod.topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule, labelSelector: {}, mismatchLabelKeys: [a]}]}
  spread-selector-bad-value: {pod.topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchExpressions: [{key: a, operator: In, values: [a b]}]}}]}
  spread-under-affinity: {pod.affinity.topologySpreadConstraints: []}
  affinity-empty: {pod.affinity: {nodeAffinity: {}, podAffinity: {}}}
  affinity-as-list: {pod.affinity: []}
  node-anti-affinity: {pod.affinity.nodeAntiAffinity: {}}
  node-affinity-required-during-execution: {pod.affinity.nodeAffinity.requiredDuringSchedulingRequiredDuringExecution: {}}
  node-affinity-no-terms: {pod.affinity.nodeAffinity.required: {nodeSelectorTerms: []}}
  node-affinity-required-empty: {pod.affinity.nodeAffinity.required: {}}
  node-affinity-match-labels: {pod.affinity.nodeAffinity.required.nodeSelectorTerms: [{matchLabels: {a: b}}]}
  node-affinity-exists-with-values: {pod.affinity.nodeAffinity.required.nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists, values: [b]}]}]}
  node-affinity-equals: {pod.affinity.nodeAffinity.required.nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Equals, values: [b]}]}]}
  node-affinity-no-operator: {pod.affinity.nodeAffinity.required.nodeSelectorTerms: [{matchExpressions: [{key: a, values: [b]}]}]}
  node-affinity-no-key: {pod.affinity.nodeAffinity.required.nodeSelectorTerms: [{matchExpressions: [{operator: Exists}]}]}
  node-affinity-gt-word: {pod.affinity.nodeAffinity.required.nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Gt, values: [big]}]}]}
  node-affinity-gt-negative: {pod.affinity.nodeAffinity.required.nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Gt, values: ["-1"]}]}]}
  node-affinity-values-as-string: {pod.affinity.nodeAffinity.required.nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: b}]}]}
  node-affinity-other-field: {pod.affinity.nodeAffinity.required.nodeSelectorTerms: [{matchFields: [{key: spec.unschedulable, operator: In, values: [a]}]}]}
  node-affinity-field-exists: {pod.affinity.nodeAffinity.required.nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: Exists}]}]}
  node-affinity-weight-zero: {pod.affinity.nodeAffinity.preferred: [{weight: 0, preference: {}}]}
  node-affinity-no-preference: {pod.affinity.nodeAffinity.preferred: [{weight: 1}]}
  node-affinity-preferred-terms: {pod.affinity.nodeAffinity.preferred: [{weight: 1, nodeSelectorTerms: []}]}
  anti-affinity-no-weight: {pod.affinity.podAntiAffinity.preferred: [{podAffinityTerm: {topologyKey: z}}]}
  anti-affinity-weight-alone: {pod.affinity.podAntiAffinity.preferred: [{weight: 1}]}
  anti-affinity-required-with-weight: {pod.affinity.podAntiAffinity.required: [{weight: 1, topologyKey: z}]}
  anti-affinity-key-with-space: {pod.affinity.podAntiAffinity.required: [{topologyKey: a b}]}
  anti-affinity-all-namespaces: {pod.affinity.podAntiAffinity.required: [{topologyKey: z, labelSelector: {}, namespaceSelector: {}}]}
  anti-affinity-namespace-singular: {pod.affinity.podAntiAffinity.required: [{topologyKey: z, namespace: a}]}
  anti-affinity-namespace-selector-no-values: {pod.affinity.podAntiAffinity.required: [{topologyKey: z, namespaceSelector: {matchExpressions: [{key: a, operator: In}]}}]}
  anti-affinity-label-keys-repeat-selector: {pod.affinity.podAntiAffinity.required: [{topologyKey: z, labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [app]}]}
  anti-affinity-mismatch-without-selector: {pod.affinity.podAntiAffinity.required: [{topologyKey: z, mismatchLabelKeys: [app]}]}
ReplicaSet:
  valid: {}
  selector-not-matching: {spec.selector.matchLabels: {app: other}}
  with-strategy: {spec.strategy: {type: Recreate}}
ReplicationController:
  no-selector: {spec.selector: ~}
  selector-with-match-labels: {spec.selector: {matchLabels: {app: web}}}
  selector-not-matching: {spec.selector: {app: other}}
StatefulSet:
  name-with-dot: {metadata.name: my.db}
  no-service-name: {spec.serviceName: ~}
  service-name-upper-case: {spec.serviceName: Web}
  strategy: {spec.strategy: {type: RollingUpdate}}
  recreate: {spec.updateStrategy: {type: Recreate}}
  on-delete-with-partition: {spec.updateStrategy: {type: OnDelete, rollingUpdate: {partition: 1}}}
  partition-negative: {spec.updateStrategy.rollingUpdate: {partition: -1}}
  partition-above-replicas: {spec.updateStrategy.rollingUpdate: {partition: 9}}
  max-unavailable-zero: {spec.updateStrategy.rollingUpdate: {maxUnavailable: 0}}
  max-surge: {spec.updateStrategy.rollingUpdate: {maxSurge: 1}}
  ordinals-negative: {spec.ordinals: {start: -1}}
  history-negative: {spec.revisionHistoryLimit: -1}
  retention-lower-case: {spec.persistentVolumeClaimRetentionPolicy: {whenScaled: delete}}
  retention-empty: {spec.persistentVolumeClaimRetentionPolicy: {whenScaled: ""}}
  mount-of-claim: {main.volumeMounts: [{name: data, mountPath: /d}], spec.volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}
  mount-without-claim: {main.volumeMounts: [{name: data, mountPath: /d}]}
  claim-without-size: {spec.volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]}
  claim-without-access-modes: {spec.volumeClaimTemplates: [{metadata: {name: data}, spec: {resources: {requests: {storage: 1Gi}}}}]}
  claim-without-spec: {spec.volumeClaimTemplates: [{metadata: {name: data}}]}
  claim-without-name: {spec.volumeClaimTemplates: [{spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}
  claims-in-pod: {pod.volumeClaimTemplates: []}
DaemonSet:
  replicas: {spec.replicas: 3}
  surge-alone: {spec.updateStrategy.rollingUpdate: {maxSurge: 1}}
  surge-with-zero-unavailable: {spec.updateStrategy.rollingUpdate: {maxSurge: 10%, maxUnavailable: 0}}
  unavailable-zero: {spec.updateStrategy.rollingUpdate: {maxUnavailable: 0}}
  surge-above-100-percent: {spec.updateStrategy.rollingUpdate: {maxSurge: 200%, maxUnavailable: 0}}
  on-delete-with-rolling-update: {spec.updateStrategy: {type: OnDelete, rollingUpdate: {maxUnavailable: 0}}}
Job:
  valid: {}
  no-restart-policy: {pod.restartPolicy: ~}
  restart-always: {pod.restartPolicy: Always}
  parallelism-negative: {spec.parallelism: -1}
  parallelism-zero: {spec.parallelism: 0}
  replicas: {spec.replicas: 2}
  indexed-without-completions: {spec.completionMode: Indexed, spec.parallelism: 2}
  indexed-alone: {spec.completionMode: Indexed}
  own-selector: {spec.selector: {matchLabels: {app: web}}}
  own-selector-not-matching: {spec.selector: {matchLabels: {app: other}}}
  manual-selector: {spec.manualSelector: true, spec.selector: {matchLabels: {app: web}}}
  manual-selector-missing: {spec.manualSelector: true}
  name-64-characters: {metadata.name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}
Node:
  bare: {status: ~}
  taint-as-string: {spec.taints: ["a=b:NoSchedule"]}
  taint-without-key: {spec.taints: [{effect: NoSchedule}]}
  taint-value-with-space: {spec.taints: [{key: a, value: b c, effect: NoSchedule}]}
  taint-effect-lower-case: {spec.taints: [{key: a, effect: noschedule}]}
  taint-with-operator: {spec.taints: [{key: a, operator: Equal, effect: NoSchedule}]}
  taints-in-metadata: {metadata.taints: []}
  labels-in-spec: {spec.labels: {a: b}}
  unschedulable-quoted: {spec.unschedulable: "true"}
  allocatable-in-spec: {spec.allocatable: {cpu: 1}}
  allocatable-misspelt: {status.allocateable: {cpu: 1}}
  cpu-negative: {status.allocatable: {cpu: -1}}
  pods-fraction: {status.allocatable: {pods: 1.5}}
  unqualified-resource: {status.allocatable: {gpu: 1}}
  condition-status-unquoted: {status.conditions: [{type: Ready, status: true}]}
  zone-with-space: {metadata.labels: {topology.kubernetes.io/zone: zone a}}
  with-namespace: {metadata.namespace: default}
Namespace:
  with-dot: {metadata.name: a.b}
  starts-with-digit: {metadata.name: 1a}
Service:
  no-ports: {spec.ports: ~}
  headless-without-ports: {spec.ports: ~, spec.clusterIP: None}
  selector-with-match-labels: {spec.selector: {matchLabels: {app: web}}}
  name-starts-with-digit: {metadata.name: 1web}
  two-unnamed-ports: {spec.ports: [{port: 80}, {port: 81}]}
  port-too-high: {spec.ports: [{port: 70000}]}
  type-misspelt: {spec.type: Loadbalancer}
  external-name: {spec: {type: ExternalName, externalName: example.com}}
PodDisruptionBudget:
  quoted-count: {spec.minAvailable: "1"}
  fraction: {spec.minAvailable: 0.5}
  hundred-percent: {spec.minAvailable: 100%}
  zero-unavailable: {spec.minAvailable: ~, spec.maxUnavailable: 0}
  max-available: {spec.minAvailable: ~, spec.maxAvailable: 1}
  min-unavailable: {spec.minAvailable: ~, spec.minUnavailable: 1}
  no-selector: {spec.selector: ~}
  selector-flat: {spec.selector: {app: web}}
  policy-misspelt: {spec.unhealthyPodEvictionPolicy: Always}
  name-upper-case: {metadata.name: Web_PDB}
PriorityClass:
  system-prefix: {metadata.name: system-mine}
  one-billion: {value: 1000000000}
  value-quoted: {value: "1000"}
  value-under-spec: {value: ~, spec: {value: 5}}
  value-named-priority: {value: ~, priority: 5}
  default-quoted: {globalDefault: "true"}
RuntimeClass:
  no-handler: {handler: ~}
  overhead-without-pod-fixed: {overhead: {cpu: 1}}
  overhead-negative: {overhead: {podFixed: {cpu: -1}}}
  bad-toleration: {scheduling: {tolerations: [{operator: Equal}]}}
  with-scheduling: {scheduling: {nodeSelector: {a: b}}, overhead: {podFixed: {cpu: 100m}}}
LimitRange:
  valid: {}
  type-lower-case: {spec.limits: [{type: container}]}
  default-for-pod: {spec.limits: [{type: Pod, default: {cpu: 1}}]}
  request-above-default: {spec.limits: [{type: Container, default: {cpu: 1}, defaultRequest: {cpu: 2}}]}
  default-above-max: {spec.limits: [{type: Container, default: {cpu: 2}, max: {cpu: 1}}]}
  default-requests-plural: {spec.limits: [{type: Container, defaultRequests: {cpu: 1}}]}
  type-twice: {spec.limits: [{type: Container}, {type: Container}]}
StorageClass:
  no-provisioner: {provisioner: ~}
  binding-mode-misspelt: {volumeBindingMode: WaitForConsumer}
  recycle: {reclaimPolicy: Recycle}
  topology-without-values: {allowedTopologies: [{matchLabelExpressions: [{key: z}]}]}
  topology-match-expressions: {allowedTopologies: [{matchExpressions: [{key: z, values: [a]}]}]}
  topology: {allowedTopologies: [{matchLabelExpressions: [{key: z, values: [a, b]}]}]}
  parameter-true: {parameters: {encrypted: true}}
PersistentVolume:
  valid: {}
  no-source: {spec.hostPath: ~}
  no-capacity: {spec.capacity: ~}
  local-without-affinity: {spec.hostPath: ~, spec.local: {path: /a}}
  affinity-empty: {spec.nodeAffinity: {}}
  affinity-as-in-pods: {spec.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{}]}}
  access-mode-short: {spec.accessModes: [RWO]}
  csi-without-handle: {spec.hostPath: ~, spec.csi: {driver: a.example.com}}
PersistentVolumeClaim:
  no-size: {spec.resources: ~}
  size-zero: {spec.resources.requests.storage: 0}
  size-GB: {spec.resources.requests.storage: 10GB}
  no-access-modes: {spec.accessModes: []}
  once-pod-with-others: {spec.accessModes: [ReadWriteOncePod, ReadWriteOnce]}
  class-empty: {spec.storageClassName: ""}
  class-short-key: {spec.storageClass: fast}
HorizontalPodAutoscaler:
  valid: {}
  min-above-max: {spec.minReplicas: 9}
  min-zero: {spec.minReplicas: 0}
  no-max: {spec.maxReplicas: ~}
  no-target-name: {spec.scaleTargetRef.name: ~}
