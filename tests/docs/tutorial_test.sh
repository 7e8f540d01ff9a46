#!/usr/bin/env bash
# tutorial_test.sh PROGRAM: the tutorial's finished program prints what the page shows, apart from the
# device's name, and writes a whole picture.
set -euo pipefail
program=$(realpath "$1")
page=$(realpath "$(dirname "$0")/../../docs/tutorial.md")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

# The blocks with no language.
awk '/^```/ { inside = !inside; is_output = inside && $0 == "```"; next } is_output' "$page" |
  sed "s/ on cpu:0$/ on $WEFT_BACKEND:0/" >shown.txt
"$program" >printed.txt
diff shown.txt printed.txt

header=$'P6\n255 255\n255\n'
cmp -n ${#header} poisson.ppm <(printf %s "$header")
(($(stat -c %s poisson.ppm) == ${#header} + 3 * 255 * 255))
