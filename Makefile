# Every target needs only Go. Tools are pinned here, and so stay out of go.mod.
GOLANGCI_LINT := go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

.PHONY: bench build run cluster test race chaos soak simulation damage lint cross cross-windows cross-darwin fuzz record-release clean

build:
	go build -o bin/idlewell ./cmd/idlewell

run: build
	bin/idlewell serve examples/lemonade.yaml --allow-skip --http 127.0.0.1:8080

# The slowest package comes first, so that it does not end up running alone.
test:
	go test -p 3 -parallel 4 ./internal/testkit/chaos ./...

RACE ?= ./...
race:
	go test -race -short -parallel 4 $(RACE)

lint:
	@unformatted=$$(gofmt -l .); [ -z "$$unformatted" ] || { echo "gofmt would change: $$unformatted"; exit 1; }
	go vet ./...
	$(GOLANGCI_LINT) run

# Vets the builds for other systems. Nothing is linked, so the compiler need not optimise.
# The chaos tests stop processes with signals that Windows lacks.
CROSS_VET := go vet -gcflags='all=-N -l -dwarf=false'
cross: cross-windows cross-darwin
cross-windows:
	GOOS=windows GOARCH=amd64 $(CROSS_VET) $$(GOOS=windows go list ./... | grep -v /internal/testkit/chaos)
cross-darwin:
	GOOS=darwin GOARCH=arm64 $(CROSS_VET) ./...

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
