# Workers answer requests. Those come through NATS, so there is no Service.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: idlewell-worker
spec:
  replicas: 2
  # Time for one handover of partitions to end before the next begins.
  minReadySeconds: 10
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: idlewell
      app.kubernetes.io/component: worker
  template:
    metadata:
      labels: *labels
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # A process takes up to 20 s to drain.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: *labels}
      containers:
        - name: idlewell
          image: idlewell
          args:
            - serve
            - /etc/idlewell/game.yaml
            - --nats=nats://nats:4222
            - --roles=worker
            - --replicas=3
            - --http=:8080
            - --log-format=json
          env:
            - {name: GOMEMLIMIT, value: 1700MiB}
          ports:
            - {name: http, containerPort: 8080}
          # Nothing answers while the process waits for NATS, for up to 45 s.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 30
          # Not /readyz: a restart mends neither a broker nor a clock.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 3
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: game, mountPath: /etc/idlewell, readOnly: true}
            # For commands that sort the log, such as verify. With no folder they sort it in memory.
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {}
        - name: game
          configMap: {name: idlewell-game}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: idlewell-worker
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: idlewell
      app.kubernetes.io/component: worker
