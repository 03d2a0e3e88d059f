# Turns sign-in on. Give it to Helm after nats-values.yaml, and run the workers
# from deploy/kubernetes-sign-in. deploy/nats/sign-in.conf has the same settings,
# with their reasons. The chart writes << $NAME >> as a variable of NATS.
config:
  merge:
    authorization:
      timeout: 30
      users:
        - nkey: << $IDLEWELL_OPERATOR >>
        - nkey: << $IDLEWELL_BACKEND >>
          permissions:
            publish: ["idlewell.*.admin.*"]
            subscribe: ["_INBOX.>", "idlewell.*.live.*"]
        - nkey: << $IDLEWELL_ANALYTICS >>
          permissions:
            publish: ["IDLEWELL_READ.>", "$JS.FC.>"]
            subscribe: ["_INBOX_ANALYTICS.>", "idlewell.*.live.*"]
      auth_callout:
        issuer: << $IDLEWELL_CALLOUT >>
        auth_users:
          - << $IDLEWELL_OPERATOR >>
          - << $IDLEWELL_BACKEND >>
          - << $IDLEWELL_ANALYTICS >>

  # Where players connect.
  websocket:
    enabled: true
    port: 8443
    tls:
      enabled: true
      secretName: idlewell-websocket
    merge:
      # Name your own sites. With none, any site's page may connect.
      allowed_origins: ["https://game.example"]
      # The 2 s of nats-values.yaml are for workers, and would drop a phone in a tunnel.
      ping_interval: 30s

container:
  merge:
    # The public keys of nats.env.
    envFrom:
      - configMapRef: {name: idlewell-public-keys}
