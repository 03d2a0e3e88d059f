# Three NATS nodes, two workers and Prometheus. Sign-in is off, so every
# published port is bound to loopback.
name: idlewell

x-hardened: &hardened
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-nats: &nats
  <<: *hardened
  image: nats:2.15.3-alpine
  command: [nats-server, --config, /etc/idlewell/nats.conf]
  healthcheck:
    test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]
    interval: 2s
    start_period: 5m

x-node: &node
  NODE_CLIENTS: 0.0.0.0:4222
  NODE_PEERS: 0.0.0.0:6222
  NODE_MONITOR: 127.0.0.1:8222
  NODE_STORE: /data
  NODE_ROUTES: '["nats://nats1:6222", "nats://nats2:6222", "nats://nats3:6222"]'

x-worker: &worker
  <<: *hardened
  build: {context: .., dockerfile: deploy/Dockerfile}
  command:
    - serve
    - /etc/idlewell/game.yaml
    - --nats=nats://nats1:4222,nats://nats2:4222,nats://nats3:4222
    - --replicas=3
    - --http=:8080
    - --log-format=json
  volumes: ["${IDLEWELL_GAME_FILE:-../examples/lemonade.yaml}:/etc/idlewell/game.yaml:ro"]
  # A worker takes up to 20 s to drain.
  stop_grace_period: 30s
  depends_on:
    nats1: {condition: service_healthy}
    nats2: {condition: service_healthy}
    nats3: {condition: service_healthy}

services:
  nats1:
    <<: *nats
    environment: {<<: *node, NODE_NAME: nats1}
    ports: ["127.0.0.1:4222:4222"]
    volumes: ["./nats:/etc/idlewell:ro", "nats1:/data"]
  nats2:
    <<: *nats
    environment: {<<: *node, NODE_NAME: nats2}
    ports: ["127.0.0.1:4223:4222"]
    volumes: ["./nats:/etc/idlewell:ro", "nats2:/data"]
  nats3:
    <<: *nats
    environment: {<<: *node, NODE_NAME: nats3}
    ports: ["127.0.0.1:4224:4222"]
    volumes: ["./nats:/etc/idlewell:ro", "nats3:/data"]

  worker1: *worker
  worker2: *worker

  prometheus:
    <<: *hardened
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

volumes:
  nats1:
  nats2:
  nats3:
  prometheus:
