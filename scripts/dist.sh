#!/usr/bin/env bash
# Builds the files of a release into dist/. It publishes nothing, so it needs neither a tag nor a remote.
set -euo pipefail
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"
cd "$repo"

export VERSION=${1:-}
platforms=${2:-}
[[ $VERSION =~ ^[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$ ]] || die "VERSION is such as 1.2.3 or 1.2.3-rc1, with no v, not '$VERSION'"
[[ $platforms =~ ^([a-z0-9]+_[a-z0-9]+,?)*$ ]] || die "PLATFORMS is such as linux_amd64,darwin_arm64, not '$platforms'"

options=(--snapshot --clean --timeout 2h)
if [ -n "${GPG_FINGERPRINT:-}" ]; then
  # Signing comes last, after minutes of compiling.
  quietly gpg --batch --list-secret-keys -- "$GPG_FINGERPRINT" || die "gpg has no secret key for GPG_FINGERPRINT=$GPG_FINGERPRINT"
else
  options+=(--skip sign)
fi

goreleaser=$(scripts/tool.sh goreleaser)
# GoReleaser has no option that narrows the targets of a release.
sed "${platforms:+s/targets: .*/targets: [$platforms]/}" .goreleaser.yml | "$goreleaser" release --config - "${options[@]}"

# GoReleaser sums the manifest, but gives it its name only as it uploads. The rest is its working files.
cp terraform-registry-manifest.json "dist/terraform-provider-workload_${VERSION}_manifest.json"
rm -rf dist/provider_* dist/command_* dist/artifacts.json dist/config.yaml dist/metadata.json

say "The release is in dist/."
[ -n "${GPG_FINGERPRINT:-}" ] || say "It is not signed. A registry needs that: set GPG_FINGERPRINT."
