#include "spmv/plan.hpp"

#include <exception>
#include <string>

#include "memory.hpp"
#include "spmv/formats.hpp"
#include "weft/backend/value_types.hpp"
#include "weft/sdk/export.hpp"

void weft_spmv_plan::multiply(const weft_spmv& product, const weft_task* task,
                              std::int64_t unit_rows) {
  const weft_spmm one_column{.size = sizeof(weft_spmm),
                             .operation = product.operation,
                             .values_version = product.values_version,
                             .alpha = product.alpha,
                             .beta = product.beta,
                             .x = product.x,
                             .y = product.y,
                             .hints = product.hints,
                             .columns = 1};
  multiply(one_column, task, unit_rows);
}

namespace weft::cpu {
namespace {

/// Multiplies from the CSR arrays, or from a copy once core says that the values are worth one.
template <class T, class Index>
class Plan final : public weft_spmv_plan {
 public:
  Plan(const weft_csr& matrix, InstructionSet set)
      : csr_{{matrix.rows, matrix.cols, pointer_to<Index>(matrix.row_offsets),
              pointer_to<Index>(matrix.columns)},
             pointer_to<T>(matrix.values)},
        original_(make_csr_format(csr_)),
        state_{set} {}

  void multiply(const weft_spmm& product, const weft_task* task, std::int64_t unit_rows) override {
    const BlockProduct<T> typed{
        {*static_cast<const T*>(product.alpha), *static_cast<const T*>(product.beta),
         pointer_to<T>(product.x), pointer_to<T>(product.y)},
        product.columns,
        product.x_leading_dimension,
        product.y_leading_dimension};
    state_.task.reset(task, unit_rows, csr_.rows);
    format_for(product).multiply(typed, state_);
  }

 private:
  Format<T>& format_for(const weft_spmm& product) {
    if (product.values_version == 0) return *original_;
    if (product.values_version == copied_version_) return *copy_;
    if ((product.hints & WEFT_MANY_PRODUCTS) == 0) return *original_;
    if (!has_chosen_) choose_copy();
    if (!copy_) return *original_;
    copy_->take_values();
    copied_version_ = product.values_version;
    return *copy_;
  }

  void choose_copy() {
    has_chosen_ = true;
    std::string outcome = "stays in CSR, which suits it best";
    try {
      copy_ = make_copy(csr_);
      if (copy_) outcome = copy_->description();
    } catch (const std::exception& no_memory) {
      outcome = std::string("stays in CSR: ") + no_memory.what();
    }
    sdk::log(WEFT_LOG_DEBUG,
             "cpu: a matrix of " + std::to_string(csr_.entries()) + " entries " + outcome);
  }

  CsrView<T, Index> csr_;
  std::unique_ptr<Format<T>> original_;
  std::unique_ptr<Format<T>> copy_;
  bool has_chosen_ = false;
  std::uint64_t copied_version_ = 0;
  ProductState state_;
};

template <class T>
std::unique_ptr<weft_spmv_plan> plan_for(const weft_csr& matrix, InstructionSet set) {
  if (matrix.index_bytes == 4) return std::make_unique<Plan<T, std::int32_t>>(matrix, set);
  return std::make_unique<Plan<T, std::int64_t>>(matrix, set);
}

}  // namespace

std::unique_ptr<weft_spmv_plan> make_spmv_plan(const weft_csr& matrix, InstructionSet set) {
  return backend::visit_value_type(matrix.value_type,
                                   [&]<class T>(T /*zero*/) { return plan_for<T>(matrix, set); });
}

}  // namespace weft::cpu
