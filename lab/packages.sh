#!/usr/bin/env bash
# Installs the Debian packages that the lab lacks, without starting or enabling their services.
set -euo pipefail
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/../scripts/common.sh"

installed() { [ "$(dpkg-query --show --showformat '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]; }

missing=()
# Any engine's binaries will do, and docker.io would conflict with Docker's own packages.
have dockerd || missing+=(docker.io)
for package in docker-registry busybox-static containernetworking-plugins iptables iproute2 curl openssh-server openssl; do
  installed "$package" || missing+=("$package")
done
[ ${#missing[@]} -gt 0 ] || have docker || missing+=(docker.io)
[ ${#missing[@]} -gt 0 ] || exit 0

say "Installing with apt-get: ${missing[*]} (their system services stay off)"
export DEBIAN_FRONTEND=noninteractive
quietly apt-get update
# From Debian 13 the client is a package of its own.
if ! have docker && apt-cache show docker-cli >/dev/null 2>&1; then missing+=(docker-cli); fi

new_units=()
for unit in docker.service docker.socket containerd.service docker-registry.service ssh.service ssh.socket; do
  [ -e "/lib/systemd/system/$unit" ] || new_units+=("$unit")
done

# Package scripts ask policy-rc.d before they start a service; 101 means no.
policy=/usr/sbin/policy-rc.d
restore_policy() {
  rm -f "$policy"
  [ ! -e "$policy.before-lab" ] || mv "$policy.before-lab" "$policy"
}
[ ! -e "$policy" ] || mv "$policy" "$policy.before-lab"
on_exit restore_policy
printf '#!/bin/sh\nexit 101\n' >"$policy"
chmod +x "$policy"

quietly apt-get install --yes --no-install-recommends --no-remove -o DPkg::Lock::Timeout=120 "${missing[@]}"

# Nor should they start at the next boot.
if have systemctl; then
  for unit in "${new_units[@]}"; do
    [ ! -e "/lib/systemd/system/$unit" ] || quietly systemctl disable "$unit"
  done
fi
