#!/usr/bin/env bash
# The demo proper: applies examples/demo to each orchestrator at hand. demo.sh prepares its folder.
set -euo pipefail
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"
cli=$1 work=$2
export TMPDIR=$work # a CLI that is cut short leaves its plugin socket there

# Unique, so that the demo touches nothing that is already on the engine.
namespace=demo-$RANDOM
# No registry can answer for .invalid, so the engine is bound to use the image built here.
image=demo.invalid/hello:$namespace
export TF_VAR_namespace=$namespace TF_VAR_image=$image

deployed='' simulator='' made_image='' made_namespace=''

tf() { "$cli" -chdir="$work/$1" "${@:2}"; }
step() { printf '  %-8s %s\n' "$1" "$2"; }

clean_up() {
  set +e
  [ -z "$deployed" ] || quietly tf "$deployed" destroy -auto-approve || say "warning: look for leftovers named $namespace"
  [ -z "$simulator" ] || { kill "$simulator" 2>/dev/null && wait "$simulator"; }
  [ -z "$made_namespace" ] || poll 10 nomad namespace delete "$namespace" || say "warning: Nomad namespace $namespace is left"
  # Swarm and Nomad remove their containers a moment after the workload.
  [ -z "$made_image" ] || poll 30 docker image rm "$image" || say "warning: image $image is left"
}
on_exit clean_up

build_image() {
  local arch
  arch=$(docker version --format '{{.Server.Arch}}')
  (cd "$repo" && CGO_ENABLED=0 GOOS=linux GOARCH=$arch go build -trimpath -ldflags '-s -w' -o "$work/hello" ./examples/demo/hello)
  chmod 755 "$work/hello"
  # ustar has no room for macOS's extended attributes, which the engine refuses.
  COPYFILE_DISABLE=1 tar --format ustar -C "$work" -cf "$work/hello.tar" hello
  quietly docker import --change 'CMD ["/hello"]' "$work/hello.tar" "$image"
  made_image=yes
}

# Copies the example into folder $2 as resource type $1, which is all that differs but for one line on Swarm.
write_configuration() {
  local edit="s/workload_docker_container/$1/" file
  [ "$1" != workload_docker_service ] || edit+='; s/# mode = /mode = /'
  mkdir -p "$work/$2"
  for file in "$repo"/examples/demo/*.tf; do
    sed "$edit" "$file" >"$work/$2/${file##*/}"
  done
}

fetch_page() {
  local url
  url=http://$(tf "$1" output -json addresses | cut -d '"' -f 2)/
  page() { curl --silent --show-error --fail --noproxy '*' --max-time 5 "$url"; }
  # With no health check, the server may be running a moment before it listens.
  poll 10 page || page || die "$url did not answer"
  step fetch "$url -> $(page)"
}

# show TYPE TITLE real|simulated
show() {
  local type=$1 started
  printf '\n%s: %s\n' "$2" "$type"
  write_configuration "$type" "$type"
  quietly tf "$type" init

  # The simulator takes its apps with it, and Ctrl-C may stop it first.
  [ "$3" = simulated ] || deployed=$type
  started=$SECONDS
  quietly tf "$type" apply -auto-approve
  step apply "created in $((SECONDS - started))s"

  [ "$3" = simulated ] || fetch_page "$type"
  finish "$type"
}

# Shows that folder $1 has nothing left to apply, and destroys it.
finish() {
  quietly tf "$1" plan -detailed-exitcode || die "the second plan was not empty"
  step plan "no changes"

  quietly tf "$1" destroy -auto-approve
  deployed=
  step destroy "removed"
}

# show_move FROM TO TITLE real|simulated, where the last is about the source.
show_move() {
  local started
  printf '\nA live move, %s: change the type, and add\n\n' "$3"
  write_configuration "$1" move
  printf 'moved {\n  from = %s.hello\n  to   = %s.hello\n}\n' "$1" "$2" >"$work/moved.tf"
  sed 's/^/  /' "$work/moved.tf"
  echo
  quietly tf move init
  deployed=move
  quietly tf move apply -auto-approve
  step before "$1"
  [ "$4" = simulated ] || fetch_page move

  write_configuration "$2" move
  mv "$work/moved.tf" "$work/move"
  started=$SECONDS
  quietly tf move apply -auto-approve
  step apply "started $2, and then removed the source, in $((SECONDS - started))s"
  fetch_page move
  finish move
}

start_simulator() {
  local variable
  "$work/marathon-simulator" -listen 127.0.0.1:0 >"$work/simulator.out" 2>"$work/simulator.log" &
  simulator=$!
  poll 10 grep -q http "$work/simulator.out" || die "the Marathon simulator did not start: $(cat "$work/simulator.log")"
  # Credentials for a real Marathon have no business here.
  for variable in $(compgen -v MARATHON_); do unset "$variable"; done
  MARATHON_URL=$(head -n 1 "$work/simulator.out")
  export MARATHON_URL
}

build_image
printf '\nDeploying this with %s, changing the resource type for each orchestrator:\n\n' "$("$cli" version | sed -n 1p)"
sed -n '/^resource/,/^}/s/^/  /p' "$repo/examples/demo/main.tf"

show workload_docker_container Docker real
move=(workload_marathon_app workload_docker_container "from the simulated Marathon to Docker" simulated)

# Another node would not have the image.
if [ "$(docker info --format '{{.Swarm.ControlAvailable}} {{.Swarm.Nodes}}')" = "true 1" ]; then
  show workload_docker_service Swarm real
  move=(workload_docker_container workload_docker_service "from Docker to Swarm" real)
else
  printf '\nSwarm: skipped, as this engine is not a single-node Swarm\n'
fi

if [ -n "${LAB_NOMAD_ADDR:-}" ]; then
  export NOMAD_ADDR=$LAB_NOMAD_ADDR
  quietly nomad namespace apply "$namespace"
  made_namespace=yes
  show workload_nomad_job Nomad real
  move=(workload_docker_container workload_nomad_job "from Docker to Nomad" real)
else
  printf '\nNomad: skipped, as the demo uses only the Nomad of the lab (docs/lab.md)\n'
fi

start_simulator
show workload_marathon_app "Marathon (simulated: no container runs)" simulated

show_move "${move[@]}"

printf '\nDone. The configuration is in examples/demo; "make install" lets you write your own.\n'
