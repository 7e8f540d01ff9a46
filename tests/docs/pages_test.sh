#!/usr/bin/env bash
# pages_test.sh ROOT BLOCK...: each code block is named by a test, and each link leads somewhere.
set -euo pipefail
cd "$1"
shift
status=0

fault() {
  echo "FAILED: $*"
  status=1
}

shopt -s globstar
pages=(README.md docs/**/*.md)

fences=$(cat "${pages[@]}" | grep -cE '^ *```.')
((fences == $#)) || fault "$# of $fences code blocks were extracted"
for block; do
  grep -rqwF "$block" tests --exclude=Blocks.cmake || fault "no test uses $block"
done

anchors_of() { sed -n 's/^#\+ //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'; }

for page in "${pages[@]}"; do
  while IFS='#' read -r file anchor; do
    target=$(dirname "$page")/${file:-$(basename "$page")}
    if [[ ! -e $target ]]; then
      fault "$page links to $file, which is not there"
    elif [[ $anchor ]] && ! grep -qxF "$anchor" <(anchors_of "$target"); then
      fault "$page links to $file#$anchor, which is no heading"
    fi
  done < <(grep -oP '\]\((?!http)\K[^ ()]+(?=\))' "$page")
done
exit $status
