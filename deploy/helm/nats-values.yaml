# Values for NATS's own chart, nats/nats 1.0 or later. deploy/nats/nats.conf
# gives the reasons for the sync and ping settings.
fullnameOverride: nats

config:
  cluster:
    enabled: true
    replicas: 3
  jetstream:
    enabled: true
    fileStore:
      pvc:
        size: 50Gi
      # Below the volume's size, so that writes are refused before the disk fills.
      maxSize: 40Gi
    merge:
      sync_interval: always
  merge:
    ping_interval: 2s
    ping_max: 2

container:
  image:
    tag: 2.15.3-alpine
  env:
    GOMEMLIMIT: 3400MiB
  merge:
    resources:
      requests: {cpu: "2", memory: 4Gi}
      limits: {memory: 4Gi}
    securityContext: &unprivileged
      allowPrivilegeEscalation: false
      capabilities: {drop: [ALL]}

reloader:
  merge:
    securityContext: *unprivileged

podTemplate:
  topologySpreadConstraints:
    kubernetes.io/hostname:
      maxSkew: 1
      whenUnsatisfiable: DoNotSchedule
  merge:
    metadata:
      labels:
        # deploy/kubernetes/network.yaml finds the nodes by this.
        idlewell/broker: "true"
    spec:
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile: {type: RuntimeDefault}

podDisruptionBudget:
  enabled: true

natsBox:
  enabled: false
