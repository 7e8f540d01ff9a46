#!/usr/bin/env bash
# The wheel, and then the package from git, install into fresh environments and solve a system. The
# wheel must load no library but its own and those that every system has.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
wheel=$("$root/tools/wheel")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH

for source in "$root/$wheel" "git+file://$root"; do
  python3 -m venv --clear environment
  environment/bin/pip install --quiet "$source"
  environment/bin/weft solve poisson2d:200 --method direct
  environment/bin/python -B "$root/tests/python/installed.py" "$source"
done
