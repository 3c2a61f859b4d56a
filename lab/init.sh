#!/usr/bin/env bash
# PID 1 of a lab's network, mount and PID namespaces. When it dies, the kernel ends every process
# in the lab and drops its mounts and interfaces, so nothing has to be tracked one by one.
set -euo pipefail
dir=$1

# /proc is still the host's, so this is the PID by which the host knows us.
read -r host_pid _ </proc/self/stat
mount -t proc proc /proc

# An empty /run hides the host's Docker, containerd and systemd. CNI keeps its leases in /var/lib/cni.
mkdir -p /var/lib/cni
mount -t tmpfs -o mode=755 tmpfs /run
mount -t tmpfs -o mode=755 tmpfs /var/lib/cni
# The engine wants shared mounts. unshare has already cut them off from the host's.
mount --make-rshared /
ip link set lo up

echo "$host_pid" >"$dir/init.pid"

# Waiting also reaps the orphans that PID 1 inherits.
while :; do
  sleep infinity &
  wait || true
done
