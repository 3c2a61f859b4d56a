#!/usr/bin/env bash
# Generates the reference pages from the provider's schema. With --check, fails if they are out of date.
set -euo pipefail
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"
cd "$repo"

case ${1:-} in
'' | --check) mode=${1:-} ;;
*) die "usage: $0 [--check]" ;;
esac

address=terraform.local/local/workload
terraform=$(scripts/tool.sh terraform)
work=$(mktemp -d)
on_exit "rm -rf \"\$work\""
use_private_provider "$work"

printf 'terraform {\n  required_providers {\n    workload = { source = "%s" }\n  }\n}\n' "$address" >"$work/main.tf"
quietly "$terraform" -chdir="$work" init
# The generator looks the provider up by its short name.
"$terraform" -chdir="$work" providers schema -json | sed "s|\"$address\"|\"workload\"|" >"$work/schema.json"

# The generator empties folders that it takes for its own, so it works on a copy.
for input in examples templates; do
  [ ! -d "$input" ] || cp -R "$input" "$work"
done
quietly go run github.com/hashicorp/terraform-plugin-docs/cmd/tfplugindocs@v0.25.0 generate \
  --provider-dir "$work" --provider-name workload --providers-schema "$work/schema.json"
go run ./internal/fieldtable >"$work/docs/fields.md"

for generated in "$work"/docs/*; do
  target=docs/${generated##*/}
  if [ "$mode" = --check ]; then
    diff -ru "$target" "$generated" || die "$target is out of date: run make docs"
  else
    rm -rf "$target"
    cp -R "$generated" "$target"
    say "Wrote $target"
  fi
done
