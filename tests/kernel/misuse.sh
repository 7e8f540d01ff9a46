#!/usr/bin/env bash
# misuse.sh COMPILER INCLUDE_FOLDER: each case of misuse.cpp fails, and its first error names the cure.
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
  first=$("${compile[@]}" "-D$name" 2>&1 | grep -m 1 'error' || true)
  if [[ $first != *"Weft: "*"$cure"* ]]; then
    echo "$name: the first error should say '$cure', but is: ${first:-(it compiled)}"
    failures=$((failures + 1))
  fi
done < <(sed -n 's|^#ifdef \([a-z_]*\) *// |\1 |p' "$source_file")
echo "$((cases - failures)) of $cases misuses are refused with their cure"
((cases > 0 && cases == $(grep -c '^#ifdef' "$source_file") && failures == 0))
