#!/bin/sh
# Runs a testlib validator as an ICPC input validator: exit 0 becomes 42, and a refusal 43.
"$(dirname "$0")/testlib-validator" "$@"
status=$?
case $status in 0 | 42) exit 42 ;; esac
# A crash stays a crash.
[ "$status" -ge 126 ] && exit "$status"
exit 43
