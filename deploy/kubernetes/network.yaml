# Without sign-in, these policies are all that guards the game. They do
# nothing on a cluster whose network plugin does not enforce them.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: deny-ingress
spec:
  podSelector: {}
  policyTypes: [Ingress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nats
spec:
  podSelector:
    matchLabels: {idlewell/broker: "true"}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: idlewell}
        # The studio's backend, in this namespace.
        - podSelector:
            matchLabels: {idlewell/client: "true"}
      ports: [{port: 4222}]
    - from:
        - podSelector:
            matchLabels: {idlewell/broker: "true"}
      ports: [{port: 6222}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: idlewell
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: idlewell}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports: [{port: 8080}]
  egress:
    - to:
        - podSelector:
            matchLabels: {idlewell/broker: "true"}
      ports: [{port: 4222}]
    # To any address, since a cluster's DNS may run on the node and not in a pod.
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
