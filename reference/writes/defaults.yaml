# Objects to create, as base -> name -> changes to that base. See ../record_updates.py.
pod:
  minimal: {}
  pull-policies: &images
    pod:
      initContainers: [{name: init, image: init}, {name: sidecar, image: "sidecar:1", restartPolicy: Always}]
      containers:
        - {name: untagged, image: app}
        - {name: latest, image: "app:latest"}
        - {name: tagged, image: "app:1"}
        - {name: registry-port, image: "registry.example.com:5000/app"}
        - {name: registry-port-tagged, image: "registry.example.com:5000/app:1"}
        - {name: digest, image: "app@sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"}
        - {name: latest-digest, image: "app:latest@sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"}
        - {name: unparsable, image: "App:latest"}
        - {name: unparsable-untagged, image: IMAGE}
        - {name: given, image: app, imagePullPolicy: Never}
  probes: &probes
    pod:
      containers:
        - {name: app, image: "app:1", livenessProbe: {httpGet: {port: 80}}, readinessProbe: {tcpSocket: {port: 80}}, startupProbe: {grpc: {port: 90}}}
        - name: other
          image: "app:1"
          livenessProbe: {exec: {command: ["true"]}, timeoutSeconds: 0, periodSeconds: 0, initialDelaySeconds: 0}
          readinessProbe: {httpGet: {port: http, path: /ready, scheme: HTTPS}, periodSeconds: 3, successThreshold: 2, failureThreshold: 1}
  lifecycle: &lifecycle
    pod:
      containers:
        - {name: app, image: "app:1", lifecycle: {postStart: {httpGet: {port: 80}}, preStop: {sleep: {seconds: 5}}}}
        - {name: other, image: "app:1", lifecycle: {postStart: {exec: {command: ["true"]}}, preStop: {httpGet: {port: 80}}}}
  ports: {container: {ports: [{containerPort: 80}, {containerPort: 53, protocol: UDP}, {containerPort: 81, hostPort: 8081}]}}
  host-network: &host-network
    pod: {hostNetwork: true, initContainers: [{name: init, image: "init:1", ports: [{containerPort: 70}]}]}
    container: {ports: [{containerPort: 80}, {containerPort: 81, hostPort: 81}]}
  env: &env
    container:
      env:
        - {name: PLAIN, value: a}
        - {name: EMPTY, value: ""}
        - {name: FIELD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: RESOURCE, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
        - {name: DIVIDED, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}}
        - {name: SETTING, valueFrom: {configMapKeyRef: {name: settings, key: a}}}
      envFrom: [{secretRef: {name: settings}}]
  requests-from-limits: &limits
    pod:
      initContainers: [{name: init, image: "init:1", resources: {limits: {cpu: "2"}}}]
      containers:
        - {name: app, image: "app:1", resources: {limits: {cpu: "1", memory: 1Gi, example.com/gpu: "1", hugepages-2Mi: 4Mi}}}
        - {name: partial, image: "app:1", resources: {limits: {cpu: "1", memory: 1Gi}, requests: {cpu: "0"}}}
        - {name: requests-only, image: "app:1", resources: {requests: {cpu: 100m}}}
  quantities: &quantities {container: {resources: {requests: {cpu: 0.5, memory: 1024Mi, ephemeral-storage: 1.5Gi}, limits: {cpu: 2000m, memory: "2e9"}}}}
  quantities-rounded: {container: {resources: {requests: {cpu: "0.0001", memory: 1000000}}}}
  pod-level-limits: &pod-limits {pod: {resources: {limits: {cpu: "2", memory: 2Gi}}}}
  pod-level-limits-and-container-requests: {<<: *pod-limits, container: {resources: {requests: {cpu: 500m}}}}
  pod-level-limits-and-container-limits: {<<: *pod-limits, container: {resources: {limits: {memory: 1Gi}}}}
  pod-level-requests: {pod: {resources: {requests: {cpu: "1"}}}, container: {resources: {requests: {memory: 1Gi}}}}
  pod-level-hugepages: {<<: *pod-limits, container: {resources: {limits: {memory: 1Gi, hugepages-2Mi: 4Mi}}}}
  resize-policy: {container: {resources: {requests: {cpu: "1", memory: 1Gi}}, resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]}}
  common-volumes: &volumes
    pod:
      serviceAccountName: web
      volumes:
        - {name: sourceless}
        - {name: empty, emptyDir: {}}
        - {name: memory, emptyDir: {medium: Memory, sizeLimit: 1024Mi}}
        - {name: host, hostPath: {path: /data}}
        - {name: secret, secret: {secretName: settings}}
        - {name: config, configMap: {name: settings, items: [{key: a, path: a}]}}
        - {name: config-mode, configMap: {name: settings, defaultMode: 0}}
        - {name: claim, persistentVolumeClaim: {claimName: data, readOnly: false}}
        - {name: csi, csi: {driver: disk.example.com}}
        - name: downward
          downwardAPI:
            items: &downward
              - {path: name, fieldRef: {fieldPath: metadata.name}}
              - {path: cpu, resourceFieldRef: {containerName: app, resource: limits.cpu}}
        - name: projected
          projected: {sources: [{serviceAccountToken: {path: token}}, {downwardAPI: {items: *downward}}, {configMap: {name: settings}}]}
        - {name: ephemeral, ephemeral: {volumeClaimTemplate: {spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}
  in-tree-volumes: &in-tree
    pod:
      volumes:
        - {name: iscsi, iscsi: &iscsi {targetPortal: "disk.example.com:3260", iqn: "iqn.2001-04.com.example:disk", lun: 0}}
        - {name: rbd, rbd: &rbd {monitors: [disk.example.com], image: disk}}
        - {name: azure, azureDisk: &azure {diskName: disk, diskURI: "https://disk.example.com/disk.vhd"}}
        - {name: scaleio, scaleIO: &scaleio {gateway: "https://disk.example.com", system: main, volumeName: disk, secretRef: {name: settings}}}
        - {name: nfs, nfs: {server: disk.example.com, path: /}}
        - {name: ebs, awsElasticBlockStore: {volumeID: vol-1}}
        - {name: gce, gcePersistentDisk: {pdName: disk}}
  image-volume: {pod: {volumes: [{name: latest, image: {reference: data}}, {name: tagged, image: {reference: "data:1"}}]}}
  service-account-name: {pod: {serviceAccountName: web}}
  service-account-alias: &alias {pod: {serviceAccount: web}}
  service-account-both: {pod: {serviceAccount: old, serviceAccountName: web}}
  negative-grace: &negative-grace {pod: {terminationGracePeriodSeconds: -5}}
  given-values:
    pod: {restartPolicy: Never, dnsPolicy: Default, schedulerName: other, terminationGracePeriodSeconds: 0, enableServiceLinks: false, securityContext: {runAsUser: 0}}
    container: {terminationMessagePath: /tmp/end, terminationMessagePolicy: FallbackToLogsOnError}
  empty-values: &empty
    metadata: {labels: {}, annotations: null}
    pod: {restartPolicy: "", dnsPolicy: "", schedulerName: "", nodeName: "", hostNetwork: false, nodeSelector: {}, tolerations: [], affinity: {}, securityContext: null}
    container: {imagePullPolicy: "", args: [], env: null, resources: {limits: {}}}
  tolerates-not-ready: {pod: {tolerations: [{key: node.kubernetes.io/not-ready, operator: Exists}, {key: a, value: b}]}}
  tolerates-everything: {pod: {tolerations: [{operator: Exists}]}}
  system-priority: {pod: {priorityClassName: system-node-critical}}
  match-label-keys: &label-keys
    metadata: {labels: {app: web, track: stable}}
    pod:
      topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [track]}]
      affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {}, matchLabelKeys: [app], mismatchLabelKeys: [track]}]}}
  apparmor-annotation: {metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/app: runtime/default}}}
deployment:
  minimal: {}
  no-replicas: {spec: {replicas: 0, revisionHistoryLimit: 0, minReadySeconds: 0, paused: false}}
  recreate: {spec: {strategy: {type: Recreate}}}
  empty-strategy: {spec: {strategy: {}, replicas: null}}
  rolling-type-only: {spec: {strategy: {type: RollingUpdate}}}
  surge-only: {spec: {strategy: {rollingUpdate: {maxSurge: 1}}}}
  unavailable-only: {spec: {strategy: {rollingUpdate: {maxUnavailable: 0}}}}
  pull-policies: *images
  probes: *probes
  lifecycle: *lifecycle
  host-network: *host-network
  env: *env
  limits-only: *limits
  quantities: *quantities
  pod-level-limits: *pod-limits
  common-volumes: *volumes
  in-tree-volumes: *in-tree
  service-account-alias: *alias
  negative-grace: *negative-grace
  empty-values: *empty
  match-label-keys: *label-keys
replicaset:
  minimal: {}
  no-replicas: {spec: {replicas: 0}}
replicationcontroller:
  minimal: {}
  own-labels-and-selector: {metadata: {labels: {team: a}}, spec: {replicas: 0, selector: {app: web}, template: {metadata: {labels: {track: stable}}}}}
daemonset:
  minimal: {}
  on-delete: {spec: {updateStrategy: {type: OnDelete}}}
  rolling-type-only: {spec: {updateStrategy: {type: RollingUpdate}}}
  unavailable-only: {spec: {updateStrategy: {rollingUpdate: {maxUnavailable: 10%}}}}
  surge: {spec: {updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}}}
  host-network: *host-network
statefulset:
  minimal: {}
  parallel: {spec: {serviceName: web, podManagementPolicy: Parallel, replicas: 0, ordinals: {start: 0}}}
  on-delete: {spec: {updateStrategy: {type: OnDelete}}}
  rolling-type-only: {spec: {updateStrategy: {type: RollingUpdate}}}
  rolling-empty: {spec: {updateStrategy: {type: RollingUpdate, rollingUpdate: {}}}}
  partition: {spec: {updateStrategy: {rollingUpdate: {partition: 2}}}}
  max-unavailable: {spec: {updateStrategy: {rollingUpdate: {maxUnavailable: 2}}}}
  half-a-retention-policy: {spec: {persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}}
  claim-templates:
    spec:
      volumeClaimTemplates:
        - {metadata: {name: data}, spec: *claim}
        - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: raw}, spec: {<<: *claim, volumeMode: Block, storageClassName: fast}}
job:
  minimal: {}
  parallelism-only: {spec: {parallelism: 3}}
  completions-only: {spec: {completions: 3}}
  template-labels: {spec: {template: {metadata: {labels: {app: work}}}}}
  own-labels: {metadata: {labels: {team: a}}, spec: {template: {metadata: {labels: {app: work}}}}}
  manual-selector: {spec: {manualSelector: true, selector: {matchLabels: {app: work}}, template: {metadata: {labels: {app: work}}}}}
  suspended: {spec: {suspend: true, backoffLimit: 0}, pod: {restartPolicy: OnFailure}}
  indexed: {spec: {completionMode: Indexed, completions: 3}}
  indexed-without-completions: {spec: {completionMode: Indexed}}
  per-index-back-off: {spec: {completionMode: Indexed, completions: 3, backoffLimitPerIndex: 1}}
  success-policy: {spec: {completionMode: Indexed, completions: 3, successPolicy: {rules: [{succeededCount: 1}]}}}
  pod-failure-policy:
    spec:
      podFailurePolicy:
        rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}, {action: FailJob, onExitCodes: {operator: In, values: [1]}}]
  replacement-policy: {spec: {podReplacementPolicy: Failed}}
service:
  minimal: {}
  ports: {spec: {ports: [{name: a, port: 80, targetPort: http}, {name: b, port: 53, protocol: UDP, targetPort: 0}, {name: c, port: 81, targetPort: ""}]}}
  given-ip: {spec: {clusterIP: 10.96.0.20}}
  headless: {spec: {clusterIP: None}}
  headless-without-selector: {spec: {clusterIP: None, selector: null, ports: null}}
  external-ips: {spec: {externalIPs: [192.0.2.1]}}
  node-port: {spec: {type: NodePort}}
  load-balancer: {spec: {type: LoadBalancer}}
  load-balancer-local: {spec: {type: LoadBalancer, externalTrafficPolicy: Local}}
  load-balancer-without-node-ports: {spec: {type: LoadBalancer, allocateLoadBalancerNodePorts: false}}
  external-name: {spec: {type: ExternalName, externalName: db.example.com, selector: null}}
  client-ip-affinity: {spec: {sessionAffinity: ClientIP}}
  affinity-config-without-affinity: {spec: {sessionAffinityConfig: {clientIP: {timeoutSeconds: 60}}}}
  prefer-dual-stack: {spec: {ipFamilyPolicy: PreferDualStack}}
limitrange:
  minimal: {}
  max-only: {spec: {limits: [{type: Container, max: {cpu: "2", memory: 1Gi}}]}}
  min-only: {spec: {limits: [{type: Container, min: {cpu: 100m}}]}}
  default-only: {spec: {limits: [{type: Container, default: {cpu: 500m}}]}}
  mixed: {spec: {limits: [{type: Container, max: {cpu: "2"}, min: {cpu: 100m, memory: 64Mi}, default: {ephemeral-storage: 1Gi}, defaultRequest: {cpu: 200m}}]}}
  pod-and-claim: {spec: {limits: [{type: Pod, max: {cpu: "2"}, min: {cpu: "0.0001"}}, {type: PersistentVolumeClaim, max: {storage: 1Gi}}]}}
hpa:
  minimal: {}
  metrics: {spec: {minReplicas: 2, metrics: [{type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 1024Mi}}}]}}
  empty-behavior: {spec: {behavior: {}}}
  scale-down-window: {spec: {behavior: {scaleDown: {stabilizationWindowSeconds: 60}}}}
  scale-up-policies: {spec: {behavior: {scaleUp: {policies: [{type: Pods, value: 1, periodSeconds: 60}]}, scaleDown: {selectPolicy: Disabled}}}}
hpa-v1:
  minimal: {}
  target: {spec: {minReplicas: 2, targetCPUUtilizationPercentage: 50}}
pv:
  csi: {spec: {csi: {driver: disk.example.com, volumeHandle: disk}}}
  host-path: {spec: {hostPath: {path: /data}, persistentVolumeReclaimPolicy: Delete, storageClassName: ""}}
  local-block:
    spec:
      local: {path: /dev/sdb}
      volumeMode: Block
      nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [a]}]}]}}
  iscsi: {spec: {iscsi: *iscsi}}
  rbd: {spec: {rbd: *rbd}}
  azure-disk: {spec: {azureDisk: *azure}}
  scaleio: {spec: {scaleIO: *scaleio}}
pvc:
  minimal: {}
  block: {spec: {volumeMode: Block, storageClassName: "", resources: {requests: {storage: 2048Mi}}}}
  data-source: {spec: {dataSource: {kind: PersistentVolumeClaim, name: origin}}}
  data-source-ref: {spec: {dataSourceRef: {kind: PersistentVolumeClaim, name: origin}}}
storageclass:
  minimal: {}
  given-values: {reclaimPolicy: Retain, volumeBindingMode: WaitForFirstConsumer, allowVolumeExpansion: false}
priorityclass:
  minimal: {}
  given-values: {value: 0, preemptionPolicy: Never, globalDefault: false}
runtimeclass:
  minimal: {}
  overhead-and-scheduling: {overhead: {podFixed: {cpu: 0.25}}, scheduling: {nodeSelector: {sandbox: "true"}, tolerations: [{key: sandbox}]}}
pdb:
  minimal: {}
  min-available: {spec: {minAvailable: 50%}}
  empty-spec: {spec: null}
namespace:
  minimal: {}
  wrong-name-label: {metadata: {labels: {kubernetes.io/metadata.name: other, team: a}}}
  own-finalizer: {spec: {finalizers: [example.com/hold]}}
node:
  minimal: {}
  pod-cidr: {spec: {podCIDR: 10.0.0.0/24}}
  pod-cidrs: {spec: {podCIDRs: [10.0.0.0/24]}}
  taints: {spec: {unschedulable: false, taints: [{key: a, effect: NoSchedule}, {key: b, value: c, effect: NoExecute}]}}
