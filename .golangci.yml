version: "2"

run:
  build-tags: [record]

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - revive
    - unconvert
  settings:
    depguard:
      rules:
        core:
          files:
            - "**/core/**"
            - "!**/core/conformance/**"
            - "!$test"
          deny:
            - pkg: github.com/hashicorp/terraform
              desc: core knows nothing of Terraform
            - pkg: terraform-provider-workload/internal/provider
              desc: core knows nothing of Terraform
            - pkg: terraform-provider-workload/backends
              desc: core knows no backend
            - pkg: github.com/docker/docker
              desc: core knows no backend
            - pkg: github.com/docker/cli
              desc: core knows no backend
            - pkg: github.com/hashicorp/nomad
              desc: core knows no backend
            - pkg: github.com/gambol99/go-marathon
              desc: core knows no backend
        backends:
          files:
            - "**/backends/**"
            - "!$test"
          deny:
            - pkg: github.com/hashicorp/terraform
              desc: a backend sees only the core model, never a Terraform type
            - pkg: terraform-provider-workload/internal/provider
              desc: a backend sees only the core model, never a Terraform type
        nomad-licence:
          list-mode: lax
          allow:
            - github.com/hashicorp/nomad/api
          deny:
            - pkg: github.com/hashicorp/nomad
              desc: Nomad's main module is under the BUSL; use only its api module
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - terraform-provider-workload

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
