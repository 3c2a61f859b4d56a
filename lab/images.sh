#!/usr/bin/env bash
# Runs inside a lab: builds the test images from the host's busybox and pushes them to the lab's registry.
set -euo pipefail
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/../scripts/common.sh"
context=$1 rootfs=$1/rootfs prefix=$LAB_REGISTRY/lab
umask 022
export DOCKER_BUILDKIT=0 # Debian's engine comes without the BuildKit plugin

# publish NAME:TAG BUILD_ARGUMENTS...
publish() {
  quietly docker build --quiet --tag "$prefix/$1" "${@:2}"
  quietly docker push "$prefix/$1"
}

mkdir -p "$rootfs"/{bin,tmp,www}
chmod 1777 "$rootfs/tmp"
cp "$repo/lab/Dockerfile" "$context"
cp /bin/busybox "$rootfs/bin"
for applet in $(/bin/busybox --list); do
  [ "$applet" = busybox ] || ln -s busybox "$rootfs/bin/$applet"
done

for version in 2 1; do
  echo "web $version" >"$rootfs/www/index.html"
  publish "web:$version" --build-arg "VERSION=$version" "$context"
  publish "data:$version" - <<<"FROM $prefix/web:$version"$'\nVOLUME /data'
done

# The one tag that a reference can leave out. Only the registry keeps it.
docker tag "$prefix/web:1" "$prefix/web:latest"
quietly docker push "$prefix/web:latest"
quietly docker rmi "$prefix/web:latest"

# Holds the network namespace of a Nomad group in bridge mode.
publish pause:1 - <<<"FROM $prefix/web:1"$'\nCMD ["sleep", "2147483647"]'

# Debian's busybox shell runs applets that have no link, so hiding them takes another shell.
rm "$rootfs"/bin/{wget,curl,nc,sh,ash} --force
cp /bin/dash "$rootfs/bin/sh"
ldd /bin/dash | grep -o '/[^ ]*' | xargs cp --dereference --parents --target-directory "$rootfs"
publish bare:1 --build-arg VERSION=1 "$context"

rm -r "$context"
