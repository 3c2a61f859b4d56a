#!/usr/bin/env bash
# A real Docker Engine, Swarm, registry and Nomad, cut off from the host. See docs/lab.md.
set -euo pipefail
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/../scripts/common.sh"
PATH=$PATH:/usr/sbin:/sbin

usage() {
  cat >&2 <<USAGE
usage: $0 COMMAND
  up           install what is missing and start the lab
  exec CMD...  run CMD inside it
  down         stop it and delete its data
  run CMD...   run CMD in a fresh lab of its own, and take that down
  check        fail, saying why, if this machine cannot run a lab
WORKLOAD_LAB names the lab (default: workload-lab).
USAGE
  exit 2
}

select_lab() {
  name=$1
  # The name ends up in a socket path, which has a short limit, and in rm -rf.
  [[ $name =~ ^[A-Za-z0-9][A-Za-z0-9_-]{0,47}$ ]] || die "a lab's name is up to 48 letters, digits, - and _, not '$name'"
  dir=/var/lib/workload-lab/$name
  cgroup=workload-lab.$name
}

# Prints why a lab cannot run here, or nothing.
obstacle() {
  if [ "$(uname -s)" != Linux ]; then
    echo "the lab needs Linux"
  elif [ "$(id -u)" -ne 0 ]; then
    echo "the lab needs root"
  elif ! have apt-get; then
    echo "the lab needs Debian or a derivative"
  elif ! unshare --net --mount --pid --fork true 2>/dev/null; then
    echo "the lab needs to create namespaces, which this system forbids"
  fi
}

require_support() {
  local reason
  reason=$(obstacle)
  [ -z "$reason" ] || die "$reason"
}

# Prints the PID of the lab's init, having checked that the number has not been reused.
init_pid() {
  local pid
  pid=$(cat "$dir/init.pid" 2>/dev/null) && grep -qszxF "$dir" "/proc/$pid/cmdline" && echo "$pid"
}

# The lock is held for as long as any process of the lab lives.
stopped() { [ ! -e "$dir/alive" ] || flock --nonblock "$dir/alive" true; }

# Replaces this shell with a command inside the lab.
enter() {
  local pid
  pid=$(init_pid) || die "lab $name is not up; start it with: $0 up"
  unset "${!DOCKER_@}" "${!NOMAD_@}" {http,https,all,no}_proxy {HTTP,HTTPS,ALL,NO}_PROXY
  export LAB_DOCKER_HOST=unix://$dir/docker.sock LAB_NOMAD_ADDR=http://127.0.0.1:4646 LAB_REGISTRY=127.0.0.1:5000
  export LAB_NOMAD_SPARE_ADDR=http://127.0.0.1:4656
  export LAB_TERRAFORM=$dir/bin/terraform LAB_TOFU=$dir/bin/tofu CHECKPOINT_DISABLE=1 PATH=$dir/bin:$PATH
  if [ -e "$dir/bin/kreuzwerker-4" ]; then
    export LAB_KREUZWERKER_4=$dir/bin/kreuzwerker-4 LAB_KREUZWERKER_3=$dir/bin/kreuzwerker-3
  fi
  if [ -d "$dir/access" ]; then
    export LAB_ACCESS=$dir/access LAB_PRIVATE_REGISTRY=127.0.0.1:5001
    export LAB_DOCKER_TLS_HOST=tcp://127.0.0.1:2376 LAB_DOCKER_SSH_HOST=ssh://root@127.0.0.1:2222
  fi
  export DOCKER_HOST=$LAB_DOCKER_HOST DOCKER_CONFIG=$dir/docker-config NOMAD_ADDR=$LAB_NOMAD_ADDR
  exec nsenter --target "$pid" --net --mount --pid env --chdir "$PWD" -- "$@"
}

up() {
  local tool path
  "$repo/lab/packages.sh"
  mkdir -p "$dir/bin"
  mkdir -m 700 "$dir/access"
  for tool in nomad terraform tofu kreuzwerker-4 kreuzwerker-3; do
    path=$("$repo/scripts/tool.sh" "$tool")
    ln -s "$path" "$dir/bin/$tool"
  done

  say "Starting lab $name"
  setsid --fork flock "$dir/alive" unshare --net --mount --pid --fork \
    "$repo/lab/init.sh" "$dir" </dev/null >"$dir/init.log" 2>&1
  poll 30 init_pid || die "could not create the lab's namespaces: $(cat "$dir/init.log")"
  (enter "$repo/lab/start.sh" "$dir" "$cgroup")
  touch "$dir/ready"
}

kill_init() {
  local pid
  if pid=$(init_pid); then kill -KILL "$pid"; fi
  stopped
}

# Control groups outlive their processes. Version 2 has one tree, and version 1 has one for each controller.
remove_cgroups() {
  local groups=("/sys/fs/cgroup/$cgroup" /sys/fs/cgroup/*/"$cgroup") allocation group
  # Every Nomad on a machine shares one parent group, so pick out this lab's allocations.
  for allocation in "$dir"/nomad{,-spare}/alloc/*; do
    [ ! -d "$allocation" ] || groups+=(/sys/fs/cgroup/{*/nomad,nomad.slice/*}/"${allocation##*/}".*)
  done
  for group in "${groups[@]}"; do
    [ ! -d "$group" ] || poll 10 find "$group" -depth -type d -delete || say "warning: could not remove $group"
  done
}

down() {
  poll 60 kill_init || die "lab $name did not stop; its files are in $dir"
  remove_cgroups
  rm -rf --one-file-system "$dir"
}

command=${1:-}
[ $# -eq 0 ] || shift
case $command:$# in
up:0)
  require_support
  select_lab "${WORKLOAD_LAB:-workload-lab}"
  if stopped; then
    down
    on_exit "[ -e \"\$dir/ready\" ] || down"
    up
  fi
  [ -e "$dir/ready" ] || die "lab $name is still starting, or was cut short; '$0 down' clears it"
  say "Lab $name is up. Try: $0 exec docker info"
  ;;
exec:[1-9]*)
  require_support
  select_lab "${WORKLOAD_LAB:-workload-lab}"
  enter "$@"
  ;;
down:0)
  require_support
  select_lab "${WORKLOAD_LAB:-workload-lab}"
  down
  ;;
run:[1-9]*)
  require_support
  select_lab "run-$$-$RANDOM"
  on_exit "disown -a; down" # or bash reports the command as killed
  up
  # Only in `wait` does bash act on a signal at once. A background command would lose its input and Ctrl-C.
  enter env --default-signal=INT,QUIT -- "$@" <&0 &
  wait $!
  ;;
check:0)
  reason=$(obstacle)
  [ -z "$reason" ] || { echo "$reason" && exit 1; }
  ;;
*) usage ;;
esac
