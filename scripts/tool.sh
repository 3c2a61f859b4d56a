#!/usr/bin/env bash
# Prints the path of a pinned tool, installing it from conda-forge into the user's cache if need be.
set -euo pipefail
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

name=${1:-}
case $name in
terraform) package=terraform version=1.15.5 ;;
tofu) package=opentofu version=1.11.5 ;;
nomad) package=nomad version=1.11.3 ;;
golangci-lint) package=golangci-lint version=2.12.2 ;;
goreleaser) package=goreleaser version=2.11.2 ;;
kreuzwerker-4) package=terraform-provider-docker version=4.2.0 ;;
kreuzwerker-3) package=terraform-provider-docker version=3.0.2 ;;
*) die "usage: $0 terraform|tofu|nomad|golangci-lint|goreleaser|kreuzwerker-4|kreuzwerker-3" ;;
esac

packaged=bin/$name
if [ "$package" = terraform-provider-docker ]; then
  # This is kreuzwerker/docker, which conda-forge files under its former owner.
  name=${package}_v$version
  packaged=plugins/registry.terraform.io/hashicorp/docker/$version/$(go env GOOS)_$(go env GOARCH)/$name
fi

cache=${XDG_CACHE_HOME:-$HOME/.cache}/terraform-provider-workload
cached=$cache/$package-$version/$name

pinned_on_path() {
  have "$name" && [[ $(CHECKPOINT_DISABLE=1 "$name" --version 2>/dev/null) =~ [v\ ]"$version"([^0-9]|$) ]]
}

install_from_conda_forge() {
  local conda
  conda=$(command -v micromamba || command -v mamba || command -v conda) ||
    die "$name $version is needed. Put it on PATH, or install micromamba (or mamba or conda) and it is fetched for you."

  say "Installing $package $version from conda-forge into $cache"
  mkdir -p "$(dirname "$cached")"
  staging=$(mktemp -d "$cache/staging.XXXXXX")
  on_exit "rm -rf \"\$staging\""
  quietly "$conda" create --yes --quiet --prefix "$staging/env" --override-channels --channel conda-forge "$package=$version" ||
    die "could not install $package $version from conda-forge. Put $name $version on PATH instead."
  # Each tool is one self-contained binary, and a rename never leaves half of one behind.
  mv -f "$staging/env/$packaged" "$cached"
}

if [ -x "$cached" ]; then
  echo "$cached"
elif pinned_on_path; then
  command -v "$name"
else
  install_from_conda_forge
  echo "$cached"
fi
