MODULES := $(patsubst %/go.mod,%,$(shell find . -name go.mod -not -path './.*'))
RACE := $(if $(filter 1,$(shell go env CGO_ENABLED)),-race)
GOLANGCI_LINT ?= golangci-lint

# each runs a command in every module, and stops at the first failure.
each = for module in $(MODULES); do (cd $$module && $(1)) || exit 1; done

# snapshot prints a checksum of every file that git does not ignore.
snapshot = git ls-files -z --cached --others --exclude-standard | xargs -0 cksum

.PHONY: run demo build test bench chaos conformance lint vet formatted tidy generated verify

run:
	go run ./cmd/server

DEMO_LISTEN ?= 127.0.0.1:8080
DEMO_NODES ?= 300
demo: build
	go build -o bin/demo ./examples/demo
	@bin/demo -berthd bin/berthd -listen $(DEMO_LISTEN) -nodes $(DEMO_NODES)

build:
	CGO_ENABLED=0 go build -trimpath -o bin/berthd ./cmd/server
	CGO_ENABLED=0 go build -trimpath -o bin/berth ./cmd/berth

# -count=1, because Go's test cache knows nothing of the database.
test:
ifndef RACE
	@echo 'The race detector is OFF: it needs cgo and a C compiler.'
	@test -z "$$CI" || { echo 'CI is set, so that is a failure.'; exit 1; }
endif
	@export BERTH_TEST_SKIPPED="$$(mktemp)"; \
	trap 'cat "$$BERTH_TEST_SKIPPED"; rm -f "$$BERTH_TEST_SKIPPED"' EXIT; \
	$(call each,go test $(RACE) -count=1 ./...)

bench:
	cd bench && go run .

# The times to service are taken before the other tests start.
FAULTS ?= 200
SEED ?= 1
chaos:
	go test -count=1 -v -timeout 60m ./test/chaos -faults $(FAULTS) -seed $(SEED) -tasks 100000

conformance:
	go test -count=1 -v -run '^TestConformance$$' ./cmd/server

lint:
	$(call each,$(GOLANGCI_LINT) run ./...)

vet:
	$(call each,go vet ./...)

formatted:
	gofmt -d .

tidy:
	$(call each,go mod tidy -diff)

generated:
	@before="$$(mktemp)"; trap 'rm -f "$$before"' EXIT; \
	$(snapshot) >"$$before"; \
	$(call each,go generate ./...); \
	$(snapshot) | diff "$$before" - || { echo 'go generate changed these files; commit them.'; exit 1; }

verify: formatted tidy generated vet lint test
