#!/usr/bin/env bash
# usage: debian_source.sh STATE_FOLDER SOURCE_PACKAGE DESTINATION
# Unpacks a library's upstream source from this Debian or Ubuntu system's own mirror. Needs no root.
set -euo pipefail
state=$1 package=$2 destination=$3

apt_get() {
  apt-get -qq -o Dir::Etc::sourcelist="$state/sources.list" -o Dir::Etc::sourceparts=- \
    -o Dir::State::lists="$state/lists" -o Dir::Cache="$state/cache" -o APT::Sandbox::User="$(id -un)" "$@"
}

if [[ ! -e $state/updated ]]; then
  mkdir -p "$state"/{lists/partial,cache}
  apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
    'Created-By: Packages' "Release: $(source /etc/os-release && echo "$VERSION_CODENAME")" |
    sort -u >"$state/sources.list"
  apt_get update
fi

download=$(mktemp -d "$state/download.XXXXXX")
trap 'rm -rf "$download"' EXIT
cd "$download"
apt_get source --download-only --tar-only "$package" >/dev/null
touch "$state/updated"
mkdir unpacked
tar -xf "$package"_*.orig.tar.?z -C unpacked --strip-components=1 --no-same-owner
mv -T unpacked "$destination"
