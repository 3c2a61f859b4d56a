#!/usr/bin/env bash
# Runs inside a new lab: starts its daemons and returns when they can take work.
set -euo pipefail
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/../scripts/common.sh"
dir=$1 cgroup=$2
cd "$dir"

# daemon NAME CMD...
daemon() { setsid --fork "${@:2}" </dev/null >"$1.log" 2>&1; }

# await NAME CHECK...
await() {
  poll 90 "${@:2}" && return
  tail -n 20 "$1.log" >&2
  die "the lab's $1 did not become ready"
}

# nomad_ready ADDRESS
nomad_ready() {
  [ "$(nomad node status -address "$1" -self -t '{{.Status}} {{(index .Drivers "docker").Healthy}}')" = "ready true" ]
}

"$repo/lab/access.sh"

# An empty file keeps the host's daemon.json out.
echo '{}' >daemon.json
daemon docker dockerd --config-file "$dir/daemon.json" --host "$LAB_DOCKER_HOST" \
  --host "$LAB_DOCKER_TLS_HOST" --tlsverify --tlscacert "$LAB_ACCESS/ca.pem" \
  --tlscert "$LAB_ACCESS/engine.pem" --tlskey "$LAB_ACCESS/engine-key.pem" \
  --data-root "$dir/docker" --exec-root /run/docker --pidfile "$dir/docker.pid" \
  --exec-opt native.cgroupdriver=cgroupfs --cgroup-parent "/$cgroup"
daemon registry env REGISTRY_STORAGE_FILESYSTEM_ROOTDIRECTORY="$dir/registry" docker-registry serve "$repo/lab/registry.yml"
# The same images, behind a password.
daemon private-registry env REGISTRY_STORAGE_FILESYSTEM_ROOTDIRECTORY="$dir/registry" REGISTRY_HTTP_ADDR="$LAB_PRIVATE_REGISTRY" \
  REGISTRY_AUTH="{htpasswd: {realm: lab, path: $LAB_ACCESS/htpasswd}}" docker-registry serve "$repo/lab/registry.yml"
daemon sshd "$(command -v sshd)" -D -E "$LAB_ACCESS/sshd.log" -f "$LAB_ACCESS/sshd_config"
await docker docker info

# Nomad looks for the engine as it starts, and after that only every 30 seconds.
# Its helpers leave sockets in TMPDIR, and /run goes with the lab.
daemon nomad env TMPDIR=/run nomad agent -dev -config "$repo/lab/nomad.hcl" -data-dir "$dir/nomad"
daemon nomad-spare env TMPDIR=/run nomad agent -dev -config "$repo/lab/nomad.hcl" -config "$repo/lab/nomad-spare.hcl" -data-dir "$dir/nomad-spare"
# With the usual heartbeat, a stall of 15 seconds takes the node down, and every task with it.
quietly docker swarm init --advertise-addr 127.0.0.1 --dispatcher-heartbeat 10m

await registry curl --fail "http://$LAB_REGISTRY/v2/"
"$repo/lab/images.sh" "$dir/images"
await private-registry curl --fail --user "lab:$(cat "$LAB_ACCESS/registry_password")" "http://$LAB_PRIVATE_REGISTRY/v2/"
await "$LAB_ACCESS/sshd" grep 'Server listening' "$LAB_ACCESS/sshd.log"
await nomad nomad_ready "$LAB_NOMAD_ADDR"
await nomad-spare nomad_ready "$LAB_NOMAD_SPARE_ADDR"
