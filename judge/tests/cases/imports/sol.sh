#!/bin/bash
# shellcheck source=/dev/null
. ./lib/sum.sh
read -r a b
sum "$a" "$b"
