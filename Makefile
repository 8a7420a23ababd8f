# make run     build and open the app, or the terminal gate if there is no display
# make test    run every test; make e2e runs the browser suites alone, SUITE=name one of them
# make build   leave the three programs in build/bin
# make install put them in PREFIX/bin, with the desktop entry and completions; make uninstall removes them
# make package write a .deb and an .rpm to build/dist; there are also package-windows and package-macos
# make bench   time the programs against their floors; SUITE=name runs one benchmark
# make lint    run the linters

GOLANGCI_LINT := build/tools/golangci-lint@v2.16.0
GO_BUILD := go build -trimpath -ldflags '-s -w'
APP_TAGS := desktop,production,webkit2_41
GO_PACKAGES := . ./backend/... ./scripts/...
# The tray needs cgo on macOS, so its package is checked only when that is built.
CROSS_PACKAGES := ./backend/cmd/... ./backend/assistant/...
FRONTEND_PACKAGES := frontend/node_modules/.package-lock.json
TEST_PACKAGES := backend/acceptance/node_modules/.package-lock.json

ifeq ($(shell uname -s),Darwin)
export CGO_LDFLAGS += -framework UniformTypeIdentifiers
endif

.PHONY: run build headless app frontend bindings test test-setup test-frontend test-go test-window test-agents e2e bench lint clean
.NOTPARALLEL:

run:
	@scripts/setup-sandbox || echo "Byleave will start without the mode Contained." >&2
	@if [ "$$(uname -s)" != Linux ] || [ -n "$$DISPLAY$$WAYLAND_DISPLAY" ]; \
	then $(MAKE) --no-print-directory build && exec build/bin/byleave-app; \
	else $(MAKE) --no-print-directory headless && exec build/bin/byleave serve; fi

build: headless app

headless:
	@scripts/setup headless
	CGO_ENABLED=0 $(GO_BUILD) -o build/bin/ ./backend/cmd/byleave
	$(GO_BUILD) -o build/bin/ ./backend/cmd/byleave-serve

app: frontend
	$(GO_BUILD) -tags $(APP_TAGS) -o build/bin/byleave-app$(shell go env GOEXE) .

frontend: bindings $(FRONTEND_PACKAGES)
	cd frontend && npm run --silent build

# With this tag the app writes frontend/wailsjs and exits. It opens no window, so any DISPLAY will do.
bindings:
	@scripts/setup build
	@DISPLAY=none tsoutputtype=interfaces scripts/quiet go run -trimpath -tags bindings,webkit2_41 .

%/node_modules/.package-lock.json: %/package-lock.json
	cd $* && npm ci --no-audit --no-fund

test: test-frontend test-go test-window e2e test-agents

test-setup:
	@scripts/setup test

test-frontend: $(FRONTEND_PACKAGES)
	cd frontend && npm run --silent test

test-go: test-setup build $(TEST_PACKAGES)
	go test -trimpath -race -count 1 -tags webkit2_41 $(GO_PACKAGES)

test-window: test-setup build $(TEST_PACKAGES)
	go test -trimpath -tags window -count 1 ./backend/acceptance/window

test-agents:
	scripts/test-agents

# The dev build serves the same page and the same Go backend to a browser.
e2e: test-setup headless frontend $(TEST_PACKAGES)
	go build -trimpath -tags dev,webkit2_41 -o build/test/byleave-dev .
	go build -trimpath -o build/test/bin/ ./backend/acceptance/echoserver github.com/modelcontextprotocol/go-sdk/conformance/everything-server
	cd frontend && xvfb-run --auto-servernum npm run --silent e2e -- $(SUITE)

bench: test-setup build
	go test -trimpath -tags bench -run '^$$' -bench '$(or $(SUITE),.)' -benchtime 1x -timeout 0 -v ./backend/acceptance/bench

lint: bindings $(FRONTEND_PACKAGES) $(GOLANGCI_LINT)
	$(GOLANGCI_LINT) run $(GO_PACKAGES)
	for system in darwin windows; do GOOS=$$system CGO_ENABLED=0 go vet $(CROSS_PACKAGES) || exit; done
	cd frontend && npm run --silent lint

build/tools/golangci-lint@%:
	GOBIN='$(CURDIR)/build/tools' go install github.com/golangci/golangci-lint/v2/cmd/$(@F)
	mv build/tools/golangci-lint $@

include build/packages.mk

clean:
	rm -rf *.syso build/bin build/dist build/test build/tools frontend/node_modules backend/acceptance/node_modules backend/acceptance/agents/node_modules frontend/wailsjs frontend/dist/*
