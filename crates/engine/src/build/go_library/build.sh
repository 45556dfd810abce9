#!/bin/sh
# Usage: build.sh GO PACKAGE...
# Leaves those packages of the standard library in pkg/, with all that they import.
set -eu

go=$1
shift
root=$("$go" env GOROOT)
# Before 1.20, Go came with its library compiled.
for archive in "$root"/pkg/*/fmt.a; do
    [ ! -e "$archive" ] || exit 0
done
for package; do
    if [ "$package" = std ] || [ -d "$root/src/$package" ]; then
        echo "$package"
    fi
done >wanted
# Some packages hold only tests, and cannot be installed.
xargs "$go" list -deps -f '{{if .GoFiles}}{{.ImportPath}}{{end}}' <wanted | xargs "$go" install -pkgdir "$PWD/pkg"
