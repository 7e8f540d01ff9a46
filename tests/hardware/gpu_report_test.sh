#!/usr/bin/env bash
# gpu_report_test.sh SCRIPT: the verdicts and exit status of weft-gpu-report, over stand-in programs.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
bin="$scratch/moved install/bin"
report="$scratch/the report/report.md"
mkdir -p "$bin"
cp "$1" "$bin/weft-gpu-report"

program() {
  printf '#!/usr/bin/env bash\n%s\n' "$2" >"$bin/$1"
  chmod +x "$bin/$1"
}

# run STATUS SECONDS
run() {
  local status=0
  PATH=$bin:$PATH "$bin/weft-gpu-report" "$scratch/the report" cuda:1 "$2" || status=$?
  ((status == $1)) || { echo "FAILED: the exit status is $status, not $1" && exit 1; }
}

expect() { grep -qF -- "$1" "$report" || { echo "FAILED: the report lacks: $1" && exit 1; }; }

program nvidia-smi 'echo Some Card'
program compute-sanitizer true
# shellcheck disable=SC2016  # The stand-in expands these.
program weft 'echo "$* on $WEFT_BACKEND"; echo "opencl:0  cpu  A processor"; echo "opencl:1  gpu  Some Card"'
program weft_test_solvers true
program weft_benchmark_gpu 'echo "skipped: no card"; exit 77'
run 0 570
expect '- Cards: Some Card'
expect '(conformance.log) | passed'
expect '(solvers.log) | passed'
expect '(hardware-test.log) | unmeasured: weft_test_cuda_hardware is not installed'
expect '(benchmark.log) | unmeasured: no card'
expect 'conformance --device cuda:1 on cuda:1'
expect 'conformance --quick --device opencl:1'

# Steps that never end share the time, and leave some to each of the others.
program compute-sanitizer '[[ $* != *racecheck* ]]'
program weft_benchmark_gpu 'exec sleep 60'
run 1 6
expect '(racecheck.log) | **failed**: exit status 1'
expect '(benchmark.log) | **failed**: not done after'
expect 'Failed steps: '

run 2 soon
