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

# cli_on_path NAME MINOR prints the path of terraform or tofu, if PATH has version 1.MINOR or later.
cli_on_path() {
  local pattern=' v1\.([0-9]+)\.'
  have "$1" && [[ $(CHECKPOINT_DISABLE=1 "$1" version 2>/dev/null) =~ $pattern ]] &&
    [ "${BASH_REMATCH[1]}" -ge "$2" ] && command -v "$1"
}

# use_private_provider DIR builds the provider into DIR and points both CLIs at that build alone,
# whatever the user's own CLI configuration and TF_* variables say.
use_private_provider() {
  quietly make -C "$repo" mirror MIRROR="$1/mirror"
  printf 'provider_installation {\n  filesystem_mirror {\n    path = "%s"\n  }\n}\n' "$1/mirror" >"$1/cli.tfrc"
  local variable
  for variable in $(compgen -v TF_); do unset "$variable"; done
  export TF_CLI_CONFIG_FILE=$1/cli.tfrc TF_IN_AUTOMATION=1 TF_INPUT=0 CHECKPOINT_DISABLE=1
}
