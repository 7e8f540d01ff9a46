#pragma once

#include <memory>

#include "spmv/kernels.hpp"
#include "weft/backend/abi.h"

struct weft_spmv_plan {
  virtual ~weft_spmv_plan() = default;

  /// These take only the operation WEFT_PLAIN. A task is run as by `spmv_and_run`.
  virtual void multiply(const weft_spmm& product, const weft_task* task,
                        std::int64_t unit_rows) = 0;
  void multiply(const weft_spmv& product, const weft_task* task = nullptr,
                std::int64_t unit_rows = 1);
};

namespace weft::cpu {

/// Null for a kind of matrix that is left to core.
std::unique_ptr<weft_spmv_plan> make_spmv_plan(const weft_csr& matrix,
                                               InstructionSet set = instruction_sets().back());

}  // namespace weft::cpu
