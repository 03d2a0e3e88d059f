apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: idlewell
resources: [namespace.yaml, network.yaml, worker.yaml, timers.yaml]
images:
  # No image is published. Build deploy/Dockerfile, push it, and name it here.
  - {name: idlewell, newName: registry.example.com/idlewell, newTag: dev}
