# Every process connects as the operator, and checks tokens.
- {op: add, path: /spec/template/spec/containers/0/args/-, value: --auth}
- {op: add, path: /spec/template/spec/containers/0/args/-, value: --keys=/etc/idlewell-keys}
# With no subPath, a changed Secret reaches the pods, so a rotation needs no restart.
- op: add
  path: /spec/template/spec/containers/0/volumeMounts/-
  value: {name: keys, mountPath: /etc/idlewell-keys, readOnly: true}
- op: add
  path: /spec/template/spec/volumes/-
  value:
    name: keys
    secret: {secretName: idlewell-keys, defaultMode: 288} # 0440
- {op: add, path: /spec/template/spec/securityContext/fsGroup, value: 65532}
