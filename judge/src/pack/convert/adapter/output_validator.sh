#!/bin/sh
# Runs a testlib interactor, checker, or one after the other, as an ICPC output validator.
#
#   run INPUT ANSWER FEEDBACK/ [out-of=POINTS [worth=SCORE]]
#
# With out-of, the checker's points become a share of POINTS. The share goes to
# score_multiplier.txt, or with worth, that share of SCORE goes to score.txt.
here=$(dirname "$0")
input=$1 answer=$2 feedback=${3%/}
shift 3
output=$feedback/testlib-output
message=$feedback/judgemessage.txt
out_of='' worth='' points=''
for argument; do
    case $argument in
    out-of=*) out_of=${argument#*=} ;;
    worth=*) worth=${argument#*=} ;;
    esac
done

finish() {
    rm -f "$output"
    exit "$1"
}

# Returns only if the testlib exit code $1 accepts.
settle() {
    case $1 in
    0) ;;
    7)
        points=$(awk '{ for (i = 1; i < NF; i++) if ($i == "points") { print $(i + 1); exit } }' "$message")
        [ -n "$points" ] || finish 1
        # In a problem without scores, no points is a rejection.
        [ -e "$here/scored" ] || LC_ALL=C awk -v points="$points" 'BEGIN { exit points <= 0 }' || finish 43
        ;;
    1 | 2 | 4 | 8) finish 43 ;;
    *)
        echo "the testlib program failed with exit code $1" >>"$message"
        finish 1
        ;;
    esac
}

if [ -e "$here/testlib-interactor" ]; then
    # A solution that stops reading must not kill the interactor.
    trap '' PIPE
    : >"$output"
    "$here/testlib-interactor" "$input" "$output" "$answer" 2>"$message"
    settle $?
else
    cat >"$output" || finish 1
fi

if [ -e "$here/testlib-checker" ]; then
    "$here/testlib-checker" "$input" "$output" "$answer" </dev/null >/dev/null 2>"$message"
    settle $?
fi

if [ -n "$out_of" ]; then
    score=${worth:+score.txt}
    LC_ALL=C awk -v points="$points" -v out_of="$out_of" -v worth="${worth:-1}" 'BEGIN {
        share = points == "" || out_of == 0 ? 1 : points / out_of
        printf "%.17g\n", worth * (share > 1 ? 1 : share < 0 ? 0 : share)
    }' >"$feedback/${score:-score_multiplier.txt}" || finish 1
fi
finish 42
