#!/usr/bin/env bash
# Prepares the demo, which may take the network, and runs it on the reachable Docker or else in a lab.
set -euo pipefail
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"
cd "$repo"

have go || die "the demo builds the provider, which needs Go"

# The command that the demo runs under.
if [ "$(docker version --format '{{.Server.Os}}' 2>/dev/null)" = linux ]; then
  have curl || die "the demo needs curl"
  place=(env)
elif obstacle=$(lab/lab.sh check); then
  say "No Docker engine is reachable, so the demo brings its own lab."
  place=(lab/lab.sh run)
else
  die "no Docker engine for Linux containers is reachable, and $obstacle. Start Docker and try again."
fi

if [ -n "${DEMO_CLI:-}" ]; then
  cli=$(command -v "$DEMO_CLI") || die "DEMO_CLI is $DEMO_CLI, which is not a command"
else
  cli=$(cli_on_path terraform 8 || cli_on_path tofu 10 || scripts/tool.sh terraform)
fi

work=$(mktemp -d)
on_exit "rm -rf \"\$work\""

say "Building the provider (the first build takes a few minutes)"
use_private_provider "$work"
CGO_ENABLED=0 quietly go build -trimpath -o "$work/marathon-simulator" ./cmd/marathon-simulator

"${place[@]}" scripts/demo-deploy.sh "$cli" "$work"
