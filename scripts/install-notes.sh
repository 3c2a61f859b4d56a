#!/usr/bin/env bash
# Tells the user how to use what `make install` installed, and what would get in the way.
set -euo pipefail
source=$1 version=$2 mirror=$3 bindir=$4

cat <<NOTES
Installed $source $version in $mirror. In any folder, write

  terraform {
    required_providers {
      workload = { source = "$source" }
    }
  }

and run terraform init or tofu init.

A rebuild changes the provider's checksum. In a folder that used an earlier build, delete
this provider's block from .terraform.lock.hcl (or the whole file) and run init again.

Installed the workload command in $bindir.
NOTES
[[ ":$PATH:" == *":$bindir:"* ]] || echo "That folder is not on your PATH: add it, or run make install BINDIR=FOLDER."

if [ -n "${TF_CLI_CONFIG_FILE:-}" ]; then
  configs=("$TF_CLI_CONFIG_FILE")
  [ -e "$TF_CLI_CONFIG_FILE" ] || cat <<NOTES

TF_CLI_CONFIG_FILE names $TF_CLI_CONFIG_FILE, which does not exist.
The CLIs warn about that on every run, and still find the provider.
NOTES
else
  configs=("$HOME/.terraformrc" "$HOME/.tofurc" "${XDG_CONFIG_HOME:-$HOME/.config}/opentofu/tofurc")
fi

for config in "${configs[@]}"; do
  grep -qs '^[[:space:]]*provider_installation' "$config" || continue
  cat <<NOTES

$config has a provider_installation block, so the CLI looks only where that says. It needs

  filesystem_mirror {
    path    = "$mirror"
    include = ["$source"]
  }

and exclude = ["$source"] in any direct or network_mirror block.
NOTES
done
