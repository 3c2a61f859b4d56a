#!/usr/bin/env bash
# Runs every test in a fresh lab or, where no lab can run, those that need none.
set -euo pipefail
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"
cd "$repo"

# Most cases wait for an orchestrator, so more of them run at once than there are cores: but not so many that a container is slow to start.
tests=(go test -count=1 -timeout 22m -p 2 -parallel 4 ./...)

if obstacle=$(lab/lab.sh check); then
  # The lab has no network, so fetch and compile out here. -export compiles the tests without linking them.
  say "Compiling"
  go mod download
  scripts/tool.sh goreleaser >/dev/null
  go list -deps -test -export ./... >/dev/null
  exec lab/lab.sh run "${tests[@]}"
fi
[ "${CI:-}" != true ] || die "CI must run every test, but $obstacle"

left_out="Left out: the tests against Docker, Swarm and Nomad, because $obstacle."
unset LAB_DOCKER_HOST LAB_NOMAD_ADDR LAB_REGISTRY
export CHECKPOINT_DISABLE=1

# offer_cli VARIABLE NAME MINOR
offer_cli() {
  local path
  if path=$(cli_on_path "$2" "$3" || scripts/tool.sh "$2"); then
    export "$1=$path"
  else
    unset "$1"
    left_out+=$'\n'"Left out: the tests that run $2, because version 1.$3 or later is not on PATH and could not be installed."
  fi
}
offer_cli LAB_TERRAFORM terraform 14 # the first with terraform query
offer_cli LAB_TOFU tofu 10

status=0
"${tests[@]}" || status=$?
say $'\n'"$left_out"
exit "$status"
