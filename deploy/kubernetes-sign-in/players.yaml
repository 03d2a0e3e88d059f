# Anyone may reach the WebSocket listener, where a token is what guards the game.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: players
spec:
  podSelector:
    matchLabels: {idlewell/broker: "true"}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8443}]
