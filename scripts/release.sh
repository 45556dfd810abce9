#!/usr/bin/env bash
# Builds a wheel and an archive of `judge` into dist/, and tries each as a newcomer would.
# They run on Linux systems whose C library is no older than this machine's.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
python3 -m venv "$work/tools"
"$work/tools/bin/pip" install -q 'maturin>=1.9,<2'
"$work/tools/bin/maturin" build --release --out "$work/made"

python3 -m venv "$work/installed"
"$work/installed/bin/pip" install -q --no-index "$work"/made/*.whl
name=$("$work/installed/bin/judge" --version | tr ' ' -)-$(uname -m)-linux
mkdir "$work/$name" "$work/unpacked"
cp -r "$work/installed/bin/judge" README.md LICENSE docs "$work/$name"
tar -C "$work" --owner=0 --group=0 -czf "$work/made/$name.tar.gz" "$name"
tar -C "$work/unpacked" -xzf "$work/made/$name.tar.gz"

# try JUDGE: with an empty home, and none of this shell's variables.
try() (
    home=$(mktemp -d -p "$work")
    cd "$home"
    judge() { env -i HOME="$home" PATH=/usr/bin:/bin "$binary" "$@"; }
    binary=$1
    judge new first >/dev/null
    judge verify first | tail -n 1
    echo 'print(0)' >zero.py
    verdict=$(judge run lonewolf zero.py --json) && exit 1
    grep -q '"verdict":"WA"' <<<"$verdict"
)
try "$work/installed/bin/judge"
env -i -C "$work" HOME="$work" PATH=/usr/bin:/bin "$work/installed/bin/python" -c '
import judge
with judge.Judge() as j:
    assert j.run({"fn_name": "f", "inputs": [[1]], "outputs": [2]}, "f = lambda n: n + 1").passed
'
try "$work/unpacked/$name/judge"

mkdir -p dist
cp "$work"/made/* dist/
ls -l dist
