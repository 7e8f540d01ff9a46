#include "sparse/plugin_product.hpp"

#include <cstring>

#include "runtime/counters.hpp"
#include "runtime/environment.hpp"
#include "runtime/profile.hpp"
#include "runtime/recording.hpp"

namespace weft::detail {
namespace {

bool plugin_products_wanted() {
  return made_once([] {
    const std::string value = normalised(setting("WEFT_SPARSE"));
    if (value.empty() || value == "plugin" || value == "generic") return value != "generic";
    throw Error(ErrorCode::invalid_argument,
                "WEFT_SPARSE is '" + value + "', but takes plugin or generic");
  });
}

bool counted(Profiled& profiled, bool accepted) {
  if (accepted) {
    count(&Counters::plugin_products);
  } else {
    profiled.discard();
  }
  return accepted;
}

}  // namespace

PluginProduct::~PluginProduct() {
  if (plan_ == nullptr) return;
  const StreamState& stream = last_stream_->or_default();
  stream.context.destroy_spmv_plan(stream.handle, plan_);
}

bool PluginProduct::has_plan(StreamState& stream, const weft_csr& matrix) {
  if (!plugin_products_wanted()) return false;
  if (last_stream_ == nullptr) plan_ = stream.context.create_spmv_plan(stream.handle, matrix);
  if (last_stream_.get() != &stream) last_stream_ = stream.shared_from_this();
  return plan_ != nullptr;
}

bool PluginProduct::multiply(StreamState& stream, const weft_csr& matrix,
                             const weft_spmv& product) {
  if (!has_plan(stream, matrix)) return false;
  if (Recording::of(stream) == nullptr) {
    Profiled profiled(stream, "plugin SpMV");
    return counted(profiled, stream.context.spmv(stream.handle, plan_, product));
  }
  const auto copy_of = [&](const void* scalar) {
    constexpr std::array<std::size_t, 4> bytes_by_type = {4, 8, 8, 16};
    std::array<double, 2> kept{};
    std::memcpy(kept.data(), scalar, bytes_by_type[matrix.value_type]);
    return kept;
  };
  return Recording::call_if_accepted(
      stream, [this, &stream, matrix, product, alpha = copy_of(product.alpha),
               beta = copy_of(product.beta)] {
        weft_spmv again = product;
        again.alpha = &alpha;
        again.beta = &beta;
        return multiply(stream, matrix, again);
      });
}

bool PluginProduct::multiply_and_run(StreamState& stream, const weft_csr& matrix,
                                     const weft_spmv& product, const RowTask& then) {
  if (!has_plan(stream, matrix)) return false;
  Profiled profiled(stream, "plugin SpMV with a solver's step");
  return counted(profiled, stream.context.spmv_and_run(stream.handle, plan_, product, then.task,
                                                       then.unit_rows));
}

}  // namespace weft::detail
