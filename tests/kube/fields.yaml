# Every field of the modelled kinds that twin/kube/manifests/ignored_fields.py does not warn of.
#
# `modelled`: the twin acts on it. Any other key is the reason why its fields have no effect on where pods go or on
# whether they are Ready. The fields inside such a field need no sorting. Each kind's apiVersion, kind, metadata, spec
# and status, which only hold other fields, are sorted in the test.

ObjectMeta:
  modelled: name generateName namespace uid labels annotations finalizers ownerReferences creationTimestamp deletionTimestamp generation resourceVersion
  bookkeeping: managedFields selfLink deletionGracePeriodSeconds
OwnerReference: {modelled: apiVersion kind name controller uid, only orders a foreground delete: blockOwnerDeletion}
ObjectReference: {modelled: name namespace uid, implied: apiVersion kind fieldPath resourceVersion}
LabelSelector: {modelled: matchLabels matchExpressions}
LabelSelectorRequirement: {modelled: key operator values}

NodeSpec: {modelled: taints unschedulable, identity: providerID externalID configSource, networking: podCIDR podCIDRs}
Taint: {modelled: key value effect, no controller reads it: timeAdded}
NodeStatus:
  modelled: allocatable capacity conditions images nodeInfo
  describes the machine: addresses config daemonEndpoints features phase runtimeHandlers
  follows from its pods: volumesAttached volumesInUse
NodeCondition: {modelled: type status lastHeartbeatTime lastTransitionTime, for people: message reason}
ContainerImage: {modelled: names sizeBytes}
NodeSystemInfo:
  only tells a k3s server from other nodes: kubeletVersion
  repeated in labels: architecture operatingSystem
  describes the machine: bootID containerRuntimeVersion kernelVersion kubeProxyVersion machineID osImage swap systemUUID
NamespaceSpec: {held only while the namespace has content: finalizers}
NamespaceStatus: {follows from deletionTimestamp: conditions phase}

PodSpec:
  modelled: >-
    activeDeadlineSeconds affinity containers initContainers hostIPC hostNetwork hostPID hostUsers nodeName nodeSelector os
    overhead preemptionPolicy priority priorityClassName resources restartPolicy runtimeClassName schedulerName
    schedulingGates securityContext terminationGracePeriodSeconds tolerations topologySpreadConstraints volumes
  networking: dnsConfig dnsPolicy enableServiceLinks hostAliases hostname hostnameOverride setHostnameAsFQDN subdomain
  a pod is assumed to have what it needs to start: automountServiceAccountToken imagePullSecrets serviceAccount serviceAccountName
  inside the pod: ephemeralContainers shareProcessNamespace
PodOS: {modelled: name}
PodSchedulingGate: {modelled: name}
PodSecurityContext:
  modelled: appArmorProfile runAsNonRoot runAsUser seLinuxOptions seccompProfile windowsOptions
  inside the pod: fsGroup fsGroupChangePolicy runAsGroup seLinuxChangePolicy supplementalGroups supplementalGroupsPolicy
SecurityContext:
  modelled: >-
    allowPrivilegeEscalation appArmorProfile capabilities privileged procMount runAsNonRoot runAsUser seLinuxOptions
    seccompProfile windowsOptions
  inside the pod: readOnlyRootFilesystem runAsGroup
Capabilities: {modelled: add drop}
AppArmorProfile: {modelled: type, inside the pod: localhostProfile}
SeccompProfile: {modelled: type, inside the pod: localhostProfile}
SELinuxOptions: {modelled: role type user, inside the pod: level}
WindowsSecurityContextOptions: {modelled: hostProcess, inside the pod: gmsaCredentialSpec gmsaCredentialSpecName runAsUserName}
Container:
  modelled: name image ports resources restartPolicy lifecycle livenessProbe readinessProbe startupProbe securityContext
  inside the pod: >-
    args command stdin stdinOnce terminationMessagePath terminationMessagePolicy tty volumeDevices volumeMounts workingDir
  a pod is assumed to have what it needs to start: env envFrom imagePullPolicy
  no container is resized or exits by itself: resizePolicy restartPolicyRules
ContainerPort: {modelled: containerPort hostIP hostPort protocol, networking: name}
ResourceRequirements: {modelled: limits requests, needs the pod's resourceClaims which are warned of: claims}
Lifecycle: {modelled: postStart preStop, inside the pod: stopSignal}
LifecycleHandler: {modelled: exec httpGet sleep tcpSocket}
ExecAction: {modelled: command}
SleepAction: {modelled: seconds}
HTTPGetAction: {modelled: host, what is called: httpHeaders path port scheme}
TCPSocketAction: {modelled: host, what is called: port}
Probe:
  modelled: initialDelaySeconds httpGet tcpSocket
  bounds the start-up times that are learned from a dump: failureThreshold periodSeconds
  a probe is assumed to pass once its delay is over: exec grpc successThreshold terminationGracePeriodSeconds timeoutSeconds

Affinity: {modelled: nodeAffinity podAffinity podAntiAffinity}
NodeAffinity: &rules {modelled: preferredDuringSchedulingIgnoredDuringExecution requiredDuringSchedulingIgnoredDuringExecution}
PodAffinity: *rules
PodAntiAffinity: *rules
PreferredSchedulingTerm: {modelled: preference weight}
NodeSelector: {modelled: nodeSelectorTerms}
NodeSelectorTerm: {modelled: matchExpressions matchFields}
NodeSelectorRequirement: {modelled: key operator values}
WeightedPodAffinityTerm: {modelled: podAffinityTerm weight}
PodAffinityTerm: {modelled: labelSelector matchLabelKeys mismatchLabelKeys namespaceSelector namespaces topologyKey}
Toleration: {modelled: effect key operator tolerationSeconds value}
TopologySpreadConstraint:
  modelled: labelSelector matchLabelKeys maxSkew minDomains nodeAffinityPolicy nodeTaintsPolicy topologyKey whenUnsatisfiable

Volume:
  modelled: name emptyDir ephemeral hostPath persistentVolumeClaim
  a pod is assumed to have what it needs to start: configMap downwardAPI gitRepo image projected secret
  reachable from any node: azureFile cephfs csi flexVolume glusterfs nfs quobyte
EmptyDirVolumeSource: {modelled: medium, use is not modelled: sizeLimit}
HostPathVolumeSource: {inside the pod: path type}
EphemeralVolumeSource: {modelled: volumeClaimTemplate}
PersistentVolumeClaimTemplate: {modelled: metadata spec}
PersistentVolumeClaimVolumeSource: {modelled: claimName, inside the pod: readOnly}

PodStatus:
  modelled: conditions containerStatuses initContainerStatuses nominatedNodeName phase reason startTime
  worked out or for people: >-
    ephemeralContainerStatuses extendedResourceClaimStatus hostIP hostIPs message observedGeneration podIP podIPs qosClass
    resize resourceClaimStatuses
PodCondition: {modelled: type status reason lastTransitionTime, for people: lastProbeTime message observedGeneration}
ContainerStatus:
  modelled: name ready restartCount state
  describes the container: >-
    allocatedResources allocatedResourcesStatus containerID image imageID lastState resources started stopSignal user volumeMounts
ContainerState: {modelled: waiting, describes the container: running terminated}
ContainerStateWaiting: {modelled: reason, for people: message}

PodTemplateSpec: {modelled: metadata spec}
DeploymentSpec: {modelled: minReadySeconds paused progressDeadlineSeconds replicas revisionHistoryLimit selector strategy template}
DeploymentStrategy: &strategy {modelled: rollingUpdate type}
RollingUpdateDeployment: &rolling {modelled: maxSurge maxUnavailable}
DeploymentStatus:
  modelled: conditions observedGeneration readyReplicas replicas
  follows from its pods: availableReplicas collisionCount terminatingReplicas unavailableReplicas updatedReplicas
DeploymentCondition: {modelled: type status lastUpdateTime reason, for people: lastTransitionTime message}
ReplicaSetSpec: &replicas {modelled: minReadySeconds replicas selector template}
ReplicaSetStatus:
  modelled: conditions observedGeneration readyReplicas replicas
  follows from its pods: availableReplicas fullyLabeledReplicas terminatingReplicas
ReplicaSetCondition: &condition {modelled: type status, for people: lastTransitionTime message reason}
ReplicationControllerSpec: *replicas
ReplicationControllerStatus:
  modelled: conditions observedGeneration readyReplicas replicas
  follows from its pods: availableReplicas fullyLabeledReplicas
ReplicationControllerCondition: *condition
StatefulSetSpec:
  modelled: >-
    minReadySeconds ordinals persistentVolumeClaimRetentionPolicy podManagementPolicy replicas selector template
    updateStrategy volumeClaimTemplates
  networking: serviceName
  bookkeeping: revisionHistoryLimit
StatefulSetOrdinals: {modelled: start}
StatefulSetPersistentVolumeClaimRetentionPolicy: {modelled: whenDeleted whenScaled}
StatefulSetUpdateStrategy: *strategy
RollingUpdateStatefulSetStrategy: {modelled: partition, the API server drops it and so does the twin with a warning: maxUnavailable}
StatefulSetStatus:
  modelled: observedGeneration readyReplicas replicas updateRevision
  follows from its pods: availableReplicas collisionCount conditions currentReplicas currentRevision updatedReplicas
DaemonSetSpec: {modelled: minReadySeconds selector template updateStrategy, bookkeeping: revisionHistoryLimit}
DaemonSetUpdateStrategy: *strategy
RollingUpdateDaemonSet: *rolling
DaemonSetStatus:
  modelled: currentNumberScheduled desiredNumberScheduled numberReady observedGeneration updatedNumberScheduled
  follows from its pods: collisionCount conditions numberAvailable numberMisscheduled numberUnavailable

JobSpec:
  modelled: >-
    activeDeadlineSeconds backoffLimit backoffLimitPerIndex completionMode completions managedBy manualSelector
    maxFailedIndexes parallelism podFailurePolicy podReplacementPolicy selector successPolicy suspend template
    ttlSecondsAfterFinished
PodFailurePolicy: {modelled: rules}
PodFailurePolicyRule: {modelled: action onExitCodes onPodConditions}
PodFailurePolicyOnExitCodesRequirement: {modelled: containerName operator values}
PodFailurePolicyOnPodConditionsPattern: {modelled: status type}
SuccessPolicy: {modelled: rules}
SuccessPolicyRule: {modelled: succeededCount succeededIndexes}
JobStatus:
  modelled: active completedIndexes completionTime conditions failed failedIndexes startTime succeeded
  follows from its pods: ready terminating uncountedTerminatedPods
JobCondition: {modelled: type status lastTransitionTime, for people: lastProbeTime message reason}
CronJobSpec:
  modelled: concurrencyPolicy failedJobsHistoryLimit jobTemplate schedule startingDeadlineSeconds successfulJobsHistoryLimit suspend timeZone
JobTemplateSpec: {modelled: metadata spec}
CronJobStatus: {modelled: lastScheduleTime, follows from its Jobs: active lastSuccessfulTime}

ServiceSpec:
  modelled: selector type ports allocateLoadBalancerNodePorts
  the twin counts pods that serve and does not route to them: >-
    clusterIP clusterIPs externalIPs externalName externalTrafficPolicy healthCheckNodePort
    internalTrafficPolicy ipFamilies ipFamilyPolicy loadBalancerClass loadBalancerIP loadBalancerSourceRanges
    publishNotReadyAddresses sessionAffinity sessionAffinityConfig trafficDistribution
ServicePort: {modelled: nodePort, networking: appProtocol name port protocol targetPort}
ServiceStatus: {networking: conditions loadBalancer}
PodDisruptionBudgetSpec: {modelled: maxUnavailable minAvailable selector unhealthyPodEvictionPolicy}
PodDisruptionBudgetStatus:
  follows from its pods: conditions currentHealthy desiredHealthy disruptedPods disruptionsAllowed expectedPods observedGeneration
PriorityClass: {modelled: globalDefault preemptionPolicy value, for people: description}
RuntimeClass: {modelled: overhead scheduling, a pod is assumed to have what it needs to start: handler}
Overhead: {modelled: podFixed}
Scheduling: {modelled: nodeSelector tolerations}
LimitRangeSpec: {modelled: limits}
LimitRangeItem: {modelled: default defaultRequest max maxLimitRequestRatio min type}
ResourceQuotaSpec: {modelled: hard scopeSelector scopes}
ScopeSelector: {modelled: matchExpressions}
ScopedResourceSelectorRequirement: {modelled: operator scopeName values}
ResourceQuotaStatus: {modelled: used, repeats the spec: hard}

StorageClass:
  modelled: allowVolumeExpansion allowedTopologies parameters provisioner reclaimPolicy volumeBindingMode
  inside the pod: mountOptions
TopologySelectorTerm: {modelled: matchLabelExpressions}
TopologySelectorLabelRequirement: {modelled: key values}
PersistentVolumeClaimSpec:
  modelled: accessModes resources selector storageClassName volumeAttributesClassName volumeMode volumeName
VolumeResourceRequirements: {modelled: requests, no controller reads it: limits}
PersistentVolumeClaimStatus:
  modelled: capacity
  follows from its volume: accessModes allocatedResourceStatuses allocatedResources conditions currentVolumeAttributesClassName modifyVolumeStatus phase
PersistentVolumeSpec:
  modelled: accessModes capacity claimRef csi nodeAffinity persistentVolumeReclaimPolicy storageClassName volumeMode
  names the disk; which of these a volume has says whether it attaches: >-
    awsElasticBlockStore azureDisk azureFile cephfs cinder fc flexVolume flocker gcePersistentDisk glusterfs hostPath iscsi
    local nfs photonPersistentDisk portworxVolume quobyte rbd scaleIO storageos vsphereVolume
  inside the pod: mountOptions
  a disk's speed: volumeAttributesClassName
CSIPersistentVolumeSource:
  modelled: driver
  for the driver: >-
    controllerExpandSecretRef controllerPublishSecretRef fsType nodeExpandSecretRef nodePublishSecretRef nodeStageSecretRef
    readOnly volumeAttributes volumeHandle
VolumeNodeAffinity: {modelled: required}
PersistentVolumeStatus: {modelled: phase, for people: lastPhaseTransitionTime message reason}
CSINodeSpec: {modelled: drivers}
CSINodeDriver: {modelled: allocatable name, for the driver: nodeID topologyKeys}
VolumeNodeResources: {modelled: count}
CSIDriverSpec:
  modelled: attachRequired
  for the driver: fsGroupPolicy nodeAllocatableUpdatePeriodSeconds podInfoOnMount requiresRepublish seLinuxMount tokenRequests volumeLifecycleModes
VolumeAttachmentSpec: {modelled: nodeName source, follows from its volume: attacher}
VolumeAttachmentSource: {modelled: persistentVolumeName, needs an inline disk which is warned of: inlineVolumeSpec}
VolumeAttachmentStatus: {modelled: attached, for people: attachError attachmentMetadata detachError}

HorizontalPodAutoscalerSpec: {modelled: behavior maxReplicas metrics minReplicas scaleTargetRef}
CrossVersionObjectReference: {modelled: kind name, implied: apiVersion}
HorizontalPodAutoscalerBehavior: {modelled: scaleDown scaleUp}
HPAScalingRules: {modelled: policies selectPolicy stabilizationWindowSeconds tolerance}
HPAScalingPolicy: {modelled: periodSeconds type value}
MetricSpec: &metric {modelled: containerResource external object pods resource type}
MetricTarget: {modelled: averageUtilization averageValue value, the controller goes by which value is set: type}
MetricIdentifier: {modelled: name, a load names a metric by its name alone: selector}
ResourceMetricSource: {modelled: name target}
ContainerResourceMetricSource: {modelled: container name target}
PodsMetricSource: &named {modelled: metric target}
ExternalMetricSource: *named
ObjectMetricSource: {modelled: metric target, a load names a metric by its name alone: describedObject}
HorizontalPodAutoscalerStatus:
  modelled: currentMetrics
  follows from its target and the metrics: conditions currentReplicas desiredReplicas lastScaleTime observedGeneration
MetricStatus: *metric
MetricValueStatus: {modelled: averageUtilization averageValue value}
ResourceMetricStatus: {modelled: current name}
ContainerResourceMetricStatus: {modelled: container current name}
PodsMetricStatus: &current {modelled: current metric}
ExternalMetricStatus: *current
ObjectMetricStatus: {modelled: current metric, a load names a metric by its name alone: describedObject}
