# shellcheck shell=bash
# Shared by every script. Keep it working with bash 3.2, which macOS ships.

# shellcheck disable=SC2034 # read by the scripts that source this file
repo=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

say() { printf '%s\n' "$*" >&2; }

die() {
  say "error: $*"
  exit 1
}

have() { command -v "$1" >/dev/null 2>&1; }

# poll SECONDS CMD... repeats CMD, silently, until it succeeds or time is up.
poll() {
  local deadline=$((SECONDS + $1))
  shift
  until "$@" >/dev/null 2>&1; do
    [ "$SECONDS" -lt "$deadline" ] || return 1
    sleep 0.1
  done
}

# quietly CMD... shows CMD's output only if it fails.
quietly() {
  local output status=0
  output=$("$@" 2>&1) || status=$?
  [ "$status" -eq 0 ] || say "$output"
  return "$status"
}

# on_exit CODE runs CODE however the script ends. A second Ctrl-C does not cut it short.
on_exit() {
  # shellcheck disable=SC2064 # CODE is meant to be pasted in now
  trap "trap '' HUP INT TERM PIPE; $1" EXIT
  trap 'exit 129' HUP
  trap 'exit 130' INT
  trap 'exit 143' TERM
}
