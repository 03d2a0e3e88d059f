# Every target needs only Go. Tools are pinned here, and so stay out of go.mod. .ci/run installs the same version.
GOLANGCI_LINT := go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2

.PHONY: bench build run cluster test race chaos soak simulation damage lint fuzz record-release clean

build:
	go build -o bin/idlewell ./cmd/idlewell

run: build
	bin/idlewell serve examples/lemonade.yaml --allow-skip --http 127.0.0.1:8080

# The slowest package comes first, so that it does not end up running alone. Vetting is left to lint.
test:
	go test -vet=off -p 3 -parallel 4 ./internal/testkit/chaos ./...

RACE ?= ./...
race:
	go test -vet=off -race -short -parallel 4 $(RACE)

lint:
	@unformatted=$$(gofmt -l .); [ -z "$$unformatted" ] || { echo "gofmt would change: $$unformatted"; exit 1; }
	$(GOLANGCI_LINT) run

FUZZTIME ?= 20s
fuzz:
	@for package in $$(go list ./...); do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) $$package || exit 1; \
		done; \
	done

# Writes down the API, JSON fields, flags and TypeScript exports that later commits are held to.
record-release:
	go test ./internal/testkit/release ./cmd/idlewell -run Promise -args -record-release
	cd client/ts && npm ci && npx tsc && RECORD_RELEASE=1 node --test test/release.test.js

clean:
	rm -rf bin

GAME ?= examples/lemonade.yaml
CLUSTER_PORT ?= 4222
cluster: build
	go build -o bin/nats-server github.com/nats-io/nats-server/v2
	go build -o bin/localcluster ./internal/testkit/localcluster
	@exec bin/localcluster -game "$(GAME)" -port $(CLUSTER_PORT)

SEEDS ?= 1
SEED ?= 1
FOR ?= 25s
chaos:
	go test ./internal/testkit/chaos -run 'TestChaos$$' -count=1 -v -timeout 0 -args -seeds=$(SEEDS) -first=$(SEED) -for=$(FOR)

BOTS ?= 10000
soak:
	go test ./internal/ops/archiver -run TestSoak -count=1 -v -timeout 0 -args -bots=$(BOTS)

simulation:
	go test ./internal/testkit/simulation -run 'TestSimulation$$' -count=1 -timeout 60m -args -seeds=$(or $(RUNS),10000) -first=$(SEED)

WAYS ?= 200
damage:
	go test ./internal/ops/repair -run TestDamage -count=1 -timeout 60m -args -ways=$(WAYS)

bench: build
	bin/idlewell bench
