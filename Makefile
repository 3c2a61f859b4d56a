VERSION ?= 0.1.0
SOURCE  := terraform.local/local/workload
BINARY  := terraform-provider-workload
# Both CLIs look here without being told to.
MIRROR  := $(HOME)/.terraform.d/plugins
# Where go install would put the workload command.
BINDIR  ?= $(or $(shell go env GOBIN),$(firstword $(subst :, ,$(shell go env GOPATH)))/bin)

BUILD    = CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=$(VERSION)"
PLATFORM = $(shell go env GOOS)_$(shell go env GOARCH)
SCRIPTS  = .ci/run $(wildcard lab/*.sh scripts/*.sh)

# The linter caches findings with their paths, so a shared cache would report those of another checkout.
export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache

.PHONY: help demo test bench build install mirror dist fixtures lint fmt docs

help: ## List these commands
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-8s %s\n", $$1, $$2 }' Makefile

demo: ## Deploy one workload to each orchestrator at hand, then clean up
	@scripts/demo.sh

test: ## Run every test, against real orchestrators where the lab can run
	@scripts/test.sh

bench: ## Time plans and applies against kreuzwerker/docker and the bare APIs; ROWS="plan stack" picks some
	@scripts/bench.sh $(ROWS)

build: ## Build the provider and the workload command into bin/
	$(BUILD) -o bin/$(BINARY) .
	$(BUILD) -o bin/workload ./cmd/workload

install: mirror ## Put the provider where terraform init and tofu init find it, and the workload command in BINDIR
	@$(BUILD) -o "$(BINDIR)/workload" ./cmd/workload
	@scripts/install-notes.sh "$(SOURCE)" "$(VERSION)" "$(MIRROR)" "$(BINDIR)"

mirror:
	@$(BUILD) -o "$(MIRROR)/$(SOURCE)/$(VERSION)/$(PLATFORM)/$(BINARY)_v$(VERSION)" .

dist: ## Build a release into dist/, for every platform or for PLATFORMS, signed if GPG_FINGERPRINT is set
	@scripts/dist.sh "$(VERSION)" "$(PLATFORMS)"

fixtures: ## Record the state files that versions after VERSION must still read
	go mod download
	lab/lab.sh run go test -count=1 -tags record ./internal/release -run TestRecord -release "$(VERSION)"

lint: ## Run go vet, golangci-lint and, if installed, shellcheck
	go vet ./...
	linter=$$(scripts/tool.sh golangci-lint) && "$$linter" run
	@if command -v shellcheck >/dev/null; then shellcheck -x $(SCRIPTS); else echo "shellcheck is not installed: scripts were not checked"; fi

fmt: ## Format the Go code and the examples
	linter=$$(scripts/tool.sh golangci-lint) && "$$linter" fmt
	terraform=$$(scripts/tool.sh terraform) && CHECKPOINT_DISABLE=1 "$$terraform" fmt -recursive examples

docs: ## Regenerate the reference pages in docs/ from the schema
	@scripts/docs.sh
