#!/bin/sh
# Runs a testlib interactor, checker, or one after the other, as an ICPC output validator.
# With a file `cms` beside it, they are a manager and a checker that speak as under CMS.
#
#   run INPUT ANSWER FEEDBACK/ [out-of=POINTS [worth=SCORE]] [the checker's arguments]
#
# With out-of, the checker's points become a share of POINTS. The share goes to
# score_multiplier.txt, or with worth, that share of SCORE goes to score.txt.
# With a file `own-points` instead, points go to score.txt, and a percentage to score_multiplier.txt.
here=$(cd "$(dirname "$0")" && pwd)
input=$1 answer=$2 feedback=${3%/}
shift 3
output=$feedback/testlib-output
message=$feedback/judgemessage.txt
out_of='' worth='' points='' percent=''
for argument; do
    shift
    case $argument in
    out-of=*) out_of=${argument#*=} ;;
    worth=*) worth=${argument#*=} ;;
    # BAPCtools adds these when it checks an answer file, and testlib would take them for files.
    case_sensitive | space_change_sensitive) ;;
    *) set -- "$@" "$argument" ;;
    esac
done

finish() {
    rm -f "$output"
    exit "$1"
}

# Prints "points N" or "percent N" if the last message that fits the exit code $1 gives them.
# The code alone is not enough, since _pc(N) exits with N.
award() {
    LC_ALL=C awk -v code="$1" '
        function award(text, words) {
            split(text, words, /[ \t\r]+/)
            if (code == 7 && text ~ /^points / && words[2] ~ /^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$/)
                return "points " words[2]
            if (text ~ /^partially correct \([0-9]+\)/ && split(text, words, /[()]/) && words[2] % 256 == code)
                return "percent " (words[2] + 0)
            return ""
        }
        code == 0 && /^ok / || code == 3 && /^FAIL / ||
        code ~ /^[1248]$/ && /^(wrong answer|wrong output format|unexpected eof) / { last = "plain"; next }
        (found = award($0)) != "" { last = found; next }
        # Debugging output may lack its newline. A rejection may quote the solution.
        code !~ /^[12348]$/ {
            for (rest = $0; match(rest, /points |partially correct /); rest = substr(rest, RSTART + 1))
                if ((found = award(substr(rest, RSTART))) != "") { within = found; break }
        }
        END { print last != "" ? last : within }
    ' "$message"
}

# Returns only if the testlib program, whose exit code is $1, accepts.
settle() {
    said=$(award "$1") || finish 1
    case $said in
    points*)
        points=${said#* } percent=''
        # In a problem without scores, no points is a rejection.
        [ -e "$here/scored" ] || LC_ALL=C awk -v points="$points" 'BEGIN { exit points <= 0 }' || finish 43
        return
        ;;
    'percent 0') finish 43 ;;
    'percent 100') return ;;
    'percent '? | 'percent '??)
        points='' percent=${said#* }
        [ -e "$here/scored" ] || finish 43
        return
        ;;
    percent*) ;;
    *)
        case $1 in
        0) return ;;
        1 | 2 | 4 | 8) finish 43 ;;
        esac
        ;;
    esac
    echo "the testlib program failed with exit code $1" >>"$message"
    finish 1
}

# Returns only if the score $2, from a program whose exit code is $1, accepts.
settle_cms() {
    [ "$1" -eq 0 ] || finish 1
    head -n 1 "$message" | grep -q '^Judge Failure' && finish 1
    percent=$(echo "$2" | LC_ALL=C awk 'NR == 1 && $1 ~ /^[0-9.]/ && $1 <= 1 { printf "%.15g", $1 * 100 }')
    [ -n "$percent" ] || finish 1
    [ "$percent" = 100 ] || { [ "$percent" != 0 ] && [ -e "$here/scored" ]; } || finish 43
}

if [ -e "$here/cms" ]; then
    if [ -e "$here/testlib-interactor" ]; then
        trap '' PIPE
        cp "$input" "$feedback/input.txt" || finish 1
        mkfifo "$feedback/to-process" || finish 1
        # Only cat keeps our stdout, so that the solution's input ends when the manager closes the FIFO.
        cat "$feedback/to-process" &
        exec >/dev/null
        (cd "$feedback" && "$here/testlib-interactor" /dev/fd/3 to-process) 3<&0 <"$input" >"$output" 2>"$message"
        status=$?
        # It may never have opened it.
        (exec 4<>"$feedback/to-process" && rm -f "$feedback/input.txt" "$feedback/to-process")
        wait
        said=$(head -n 1 "$output")
    else
        cat >"$output"
        status=$?
    fi
    if [ "$status" -eq 0 ] && [ -e "$here/testlib-checker" ]; then
        said=$("$here/testlib-checker" "$input" "$answer" "$output" </dev/null 2>"$message")
        status=$?
    fi
    settle_cms "$status" "$said"
elif [ -e "$here/testlib-interactor" ]; then
    # A solution that stops reading must not kill the interactor.
    trap '' PIPE
    : >"$output"
    "$here/testlib-interactor" "$input" "$output" "$answer" 2>"$message"
    settle $?
else
    cat >"$output" || finish 1
fi

if [ -e "$here/testlib-checker" ] && [ ! -e "$here/cms" ]; then
    "$here/testlib-checker" "$input" "$output" "$answer" "$@" </dev/null >/dev/null 2>"$message"
    settle $?
fi

if [ -n "$out_of" ]; then
    score=${worth:+score.txt}
    LC_ALL=C awk -v points="$points" -v percent="$percent" -v out_of="$out_of" -v worth="${worth:-1}" 'BEGIN {
        share = percent != "" ? percent / 100 : points == "" || out_of == 0 ? 1 : points / out_of
        printf "%.17g\n", worth * (share > 1 ? 1 : share < 0 ? 0 : share)
    }' >"$feedback/${score:-score_multiplier.txt}" || finish 1
elif [ -e "$here/own-points" ] && [ -n "$points" ]; then
    echo "$points" >"$feedback/score.txt" || finish 1
elif [ -e "$here/own-points" ] && [ -n "$percent" ]; then
    LC_ALL=C awk -v percent="$percent" 'BEGIN { print percent / 100 }' >"$feedback/score_multiplier.txt" || finish 1
fi
finish 42
