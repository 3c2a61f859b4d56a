#!/usr/bin/env bash
# Runs the named benchmarks, or all that have a target, in a fresh lab. The table goes to standard output.
set -euo pipefail
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"
cd "$repo"

obstacle=$(lab/lab.sh check) || die "the benchmarks cannot run, because $obstacle"
# The lab has no network, so compile out here.
quietly make build
go build -o bin/bench ./bench
exec lab/lab.sh run bin/bench "$@"
