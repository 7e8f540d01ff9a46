#!/usr/bin/env bash
# vectorised.sh COMPILER INCLUDE: with the README's flags, each kernel of streams.cpp uses whole
# vectors in its copy for AVX-512.
set -euo pipefail

"$1" -std=c++20 -O2 -I"$2" -S -o - "$(dirname "$0")/streams.cpp" | awk '
  /^_Z.*native_entry_avx512[^.]*:$/ { kernel = $0; vectors = 0 }
  /%zmm/ { ++vectors }
  /[.]cfi_endproc/ && kernel {
    ++kernels
    if (!vectors) { print "FAILED: scalar code in " kernel; failed = 1 }
    kernel = ""
  }
  END { print kernels " kernels"; exit failed || kernels < 8 }' | c++filt
