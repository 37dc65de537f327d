MODULES := $(patsubst %/go.mod,%,$(shell find . -name node_modules -prune -o -name go.mod -not -path './.*' -print))
RACE := $(if $(filter 1,$(shell go env CGO_ENABLED)),-race)
GOLANGCI_LINT ?= golangci-lint
VERSION = $(shell git describe --tags --always --dirty 2>/dev/null)
BIN = bin
DIST = dist
PREFIX ?= /usr/local
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

# each runs a command in every module, and stops at the first failure.
each = for module in $(MODULES); do (cd $$module && $(1)) || exit 1; done

compile = CGO_ENABLED=0 go build -trimpath -ldflags '$(GO_LDFLAGS) -X main.version=$(VERSION)'
npm = npm --prefix client/typescript
node_modules = client/typescript/node_modules/.package-lock.json

# snapshot prints a checksum of every file that git does not ignore.
snapshot = git ls-files -z --cached --others --exclude-standard | xargs -0 cksum

.PHONY: install dist generate openapi-lint typescript
.PHONY: run demo build test bench chaos fuzz conformance lint vet formatted tidy generated verify

run:
	BERTH_DATABASE="$${BERTH_DATABASE:-data/berth.db}" go run ./cmd/server

DEMO_LISTEN ?= 127.0.0.1:8080
DEMO_NODES ?= 300
demo: build
	go build -o bin/demo ./examples/demo
	@bin/demo -berthd bin/berthd -listen $(DEMO_LISTEN) -nodes $(DEMO_NODES)

build:
	$(compile) -o "$(BIN)/berthd" ./cmd/server
	$(compile) -o "$(BIN)/berth" ./cmd/berth

# zsh and sh leave the ~ of PREFIX=~/.local as it is.
installed = $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))/bin
install: build
	mkdir -p "$(installed)"
	install -m 755 "$(BIN)/berthd" "$(BIN)/berth" "$(installed)"

dist:
	scripts/dist "$(DIST)" "$(or $(VERSION),devel)" $(PLATFORMS)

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

# fuzz runs each fuzz target in turn, and then sends every odd call of test/mutation.
FUZZTIME ?= 30s
fuzz:
	git grep -o '^func Fuzz[A-Za-z]*' -- '*_test.go' | sed 's|/[^/]*:func | |' | while read -r package target; do \
		go test ./$$package -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 2s || exit 1; \
	done
	go test -count=1 -timeout 60m ./test/mutation -share 1

conformance:
	go test -count=1 -v -run '^TestConformance$$' ./cmd/server

lint:
	$(call each,$(GOLANGCI_LINT) run ./...)

vet:
	$(call each,go vet ./...)

formatted:
	git ls-files -z --cached --others --exclude-standard '*.go' | xargs -0 gofmt -d

tidy:
	$(call each,go mod tidy -diff)

generated:
	@before="$$(mktemp)"; trap 'rm -f "$$before"' EXIT; \
	$(snapshot) >"$$before"; \
	$(call each,go generate ./...); \
	$(snapshot) | diff "$$before" - || { echo 'go generate changed these files; commit them.'; exit 1; }

$(node_modules): client/typescript/package-lock.json
	$(npm) ci --ignore-scripts --no-audit --no-fund

# generate rewrites all that is made from api/: openapi.yaml, the Go SDK and the TypeScript types.
generate: $(node_modules)
	go generate ./...
	$(npm) run generate

openapi-lint: $(node_modules)
	REDOCLY_TELEMETRY=off REDOCLY_SUPPRESS_UPDATE_NOTICE=true client/typescript/node_modules/.bin/redocly lint openapi.yaml

# typescript checks that the types are current, and runs the example against a server.
typescript: $(node_modules) build
	$(npm) run generate -- --check
	BERTHD="$(abspath $(BIN))/berthd" $(npm) test

verify: formatted tidy generated openapi-lint vet lint typescript test
