#!/usr/bin/env bash
# misuse.sh COMPILER INCLUDE_FOLDER: each case of misuse.cpp fails, and its first error names the cure.
# No other error follows, unless the first announces it.
set -euo pipefail
source_file=$(dirname "$0")/misuse.cpp
compile=("$1" -std=c++20 -w)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Both compilers use a precompiled header that lies beside one named with -include.
echo '#include <weft/weft.hpp>' >"$work/all.hpp"
suffix=gch
if "$1" --version | grep -q clang; then suffix=pch; fi
"${compile[@]}" -I "$2" -x c++-header "$work/all.hpp" -o "$work/all.hpp.$suffix"
compile+=(-I "$2" -include "$work/all.hpp" -fsyntax-only "$source_file")
"${compile[@]}"

cases=0
failures=0
while read -r name cure; do
  cases=$((cases + 1))
  errors=$("${compile[@]}" "-D$name" 2>&1 | grep 'error: ' || true)
  first=${errors%%$'\n'*}
  if [[ $first != *"Weft: "*"$cure"* || ($first != "$errors" && $first != *"the next error"*) ]]; then
    echo "$name: the one error should say '$cure', but is: ${errors:-(it compiled)}"
    failures=$((failures + 1))
  fi
done < <(sed -n 's|^#ifdef \([a-z_]*\) *// |\1 |p' "$source_file")
echo "$((cases - failures)) of $cases misuses are refused with their cure"
((cases > 0 && cases == $(grep -c '^#ifdef' "$source_file") && failures == 0))
