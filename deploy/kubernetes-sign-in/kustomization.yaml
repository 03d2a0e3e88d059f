# deploy/kubernetes, for a NATS with deploy/helm/sign-in-values.yaml.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: idlewell
resources: [../kubernetes, players.yaml]
patches:
  - path: keys.yaml
    target: {kind: Deployment}
