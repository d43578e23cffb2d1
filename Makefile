# run, build, install and release need only Go. web, test, lint, bench and screenshots also need Node 20 or later.

GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT ?= .tools/golangci-lint
GORELEASER_VERSION := v2.15.1
GORELEASER ?= .tools/goreleaser
OWN_GORELEASER := $(filter .tools/%,$(GORELEASER))

PREFIX ?= $(HOME)/.local
# The latest tag and the distance from it or, with no tag, the commit.
VERSION ?= $(patsubst v%,%,$(shell git describe --tags --match 'v[0-9]*' 2>/dev/null || git log -1 --format=0.0.0-g%h 2>/dev/null || echo 0.0.0))

KALO := bin/kalo$(shell go env GOEXE)
APP := webui/app
NODE_MODULES := $(APP)/node_modules/.package-lock.json

# Each set of flags compiles every dependency again, so this machine gets two: this and -race.
export CGO_ENABLED := 0

.PHONY: build run install completions release web test test-go test-web test-install xvfb test-live chaos fuzz soak lint lint-go lint-web lint-generated ports bench bench-peers screenshots

# gRPC's tracing uses templates, for which the linker would keep every method: 9 MB.
build:
	go build -tags grpcnotrace -ldflags '-s -w' -o $(KALO) ./cmd/kalo

run: build
	$(KALO) serve --print-link $(ARGS)

install: build
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install $(KALO) "$(DESTDIR)$(PREFIX)/bin"

completions: build
	mkdir -p bin/completions
	for shell in bash zsh fish; do $(KALO) completion $$shell > bin/completions/kalo.$$shell || exit; done
	$(KALO) completion powershell > bin/completions/kalo.ps1

# Fills dist/, and publishes nothing. TARGETS=linux_amd64,darwin_arm64 builds only those.
release: $(OWN_GORELEASER)
	sed '$(if $(TARGETS),s/targets: .*/targets: [$(TARGETS)]/)' .goreleaser.yaml | \
		VERSION=$(VERSION) "$(GORELEASER)" release --snapshot --clean --parallelism 2 --config -

# The types go through a second file, so that a failure leaves the old ones.
web: build $(NODE_MODULES)
	$(KALO) rpc --types > bin/api.gen.ts
	mv bin/api.gen.ts $(APP)/src/api.gen.ts
	cd $(APP) && npm run build
	$(MAKE) build

test: test-go test-web test-install

test-go test-web: export KALO_OFFLINE := 1

# The race detector makes compiling the PDF reader ten times slower. Vetting is left to lint.
test-go: xvfb
	CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 go test -vet off -race $(TESTFLAGS) $$(go list ./... | grep -v internal/documents)
	go test -vet off $(TESTFLAGS) ./internal/documents/...

test-web: build xvfb $(NODE_MODULES)
	cd $(APP) && npm test
	browser=$$(scripts/chromium) && cd $(APP) && CHROMIUM="$$browser" KALO_BIN="$(CURDIR)/$(KALO)" npm run test:browser

# It installs from a clone, so it tests what is committed.
test-install: $(OWN_GORELEASER)
	PATH="$(CURDIR)/.tools:$$PATH" go test -vet off -tags install -count 1 -timeout 20m $(TESTFLAGS) ./e2e/install

xvfb:
	scripts/xvfb

test-live:
	go test -tags live -v -timeout 30m ./e2e/live

KILLS ?= 1000
SEED ?= 1

# The tag adds the builds with a dedup or a sync removed, which must be caught.
chaos:
	cd e2e/chaos && go test -tags chaos -timeout 0 -kills $(KILLS) -seed $(SEED)

FUZZTIME ?= 10s

fuzz:
	FUZZTIME=$(FUZZTIME) scripts/fuzz $(PACKAGES)

DAYS ?= 30

# The tag adds the build with a leak planted, which must be caught.
soak:
	cd e2e/soak && go test -tags soak -timeout 0 -days $(DAYS) $(if $(PROFILES),-profiles $(abspath $(PROFILES)))

lint: lint-go lint-web lint-generated

lint-go: $(GOLANGCI_LINT)
	$(GOLANGCI_LINT) run

lint-web: $(NODE_MODULES)
	cd $(APP) && npm run lint && npm run typecheck

lint-generated: build $(NODE_MODULES)
	scripts/check-generated $(KALO)

# Optimisation is off, as these builds only have to succeed.
ports:
	GOOS=darwin GOARCH=arm64 go build -gcflags 'all=-N -l' -o /dev/null ./cmd/kalo
	GOOS=windows GOARCH=amd64 go build -gcflags 'all=-N -l' -o /dev/null ./cmd/kalo

bench: build $(NODE_MODULES)
	go test -p 1 -run '^$$' -bench . -benchtime 1x -timeout 30m ./bench
	go test -run '^$$' -bench Grep ./actors/tool/files
	browser=$$(scripts/chromium) && cd $(APP) && CHROMIUM="$$browser" KALO_BIN="$(CURDIR)/$(KALO)" npm run bench

# PEERS=kalo,pi MEASURES=start,memory,steps,prefix,kill,streams ROUNDS=1 runs only those.
bench-peers: build
	cd bench/peers && KALO_BIN="$(CURDIR)/$(KALO)" go test -tags peers -run SideBySide -timeout 0 \
		$(if $(PEERS),-peers $(PEERS)) $(if $(MEASURES),-measures $(MEASURES)) $(if $(ROUNDS),-rounds $(ROUNDS))

# The README's pictures, in docs/images.
screenshots: build $(NODE_MODULES)
	browser=$$(scripts/chromium) && cd $(APP) && CHROMIUM="$$browser" KALO_BIN="$(CURDIR)/$(KALO)" npm run screenshots

$(NODE_MODULES): $(APP)/package-lock.json
	cd $(APP) && npm ci --no-audit --no-fund

.tools/golangci-lint:
	GOBIN="$(CURDIR)/.tools" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

# A ready-made one saves minutes of compiling.
.tools/goreleaser:
	if command -v micromamba >/dev/null; then \
		micromamba create -q -y -p "$(CURDIR)/.tools/conda-goreleaser" -c conda-forge 'goreleaser>=2.11,<3' && \
		ln -sf conda-goreleaser/bin/goreleaser $@; \
	else \
		GOBIN="$(CURDIR)/.tools" go install github.com/goreleaser/goreleaser/v2@$(GORELEASER_VERSION); \
	fi
