#include "sparse/plugin_product.hpp"

#include <array>
#include <cstring>

#include "runtime/counters.hpp"
#include "runtime/environment.hpp"
#include "runtime/profile.hpp"
#include "runtime/recording.hpp"

namespace weft::detail {
namespace {

// One column goes to the entries for a vector.
bool call_plugin(StreamState& stream, weft_spmv_plan* plan, const weft_spmm& product,
                 const RowTask* then) {
  if (product.columns > 1) {
    if (then == nullptr) return stream.context.spmm(stream.handle, plan, product, nullptr, 1);
    return stream.context.spmm(stream.handle, plan, product, &then->task, then->unit_rows);
  }
  const weft_spmv vector{.size = sizeof(weft_spmv),
                         .operation = product.operation,
                         .values_version = product.values_version,
                         .alpha = product.alpha,
                         .beta = product.beta,
                         .x = product.x,
                         .y = product.y,
                         .hints = product.hints};
  if (then == nullptr) return stream.context.spmv(stream.handle, plan, vector);
  return stream.context.spmv_and_run(stream.handle, plan, vector, then->task, then->unit_rows);
}

const char* product_label(bool is_block, bool has_task) {
  if (is_block) return has_task ? "plugin SpMM with a solver's step" : "plugin SpMM";
  return has_task ? "plugin SpMV with a solver's step" : "plugin SpMV";
}

}  // namespace

std::optional<bool> plugin_products_setting() {
  return made_once([]() -> std::optional<bool> {
    const std::string value = normalised(setting("WEFT_SPARSE"));
    if (value.empty()) return {};
    if (value == "plugin" || value == "generic") return value == "plugin";
    throw Error(ErrorCode::invalid_argument,
                "WEFT_SPARSE is '" + value + "', but takes plugin or generic");
  });
}

PluginProduct::~PluginProduct() {
  if (plan_ == nullptr) return;
  const StreamState& stream = last_stream_->or_default();
  stream.context.destroy_spmv_plan(stream.handle, plan_);
}

bool PluginProduct::offer(StreamState& stream, const weft_csr& matrix, const weft_spmm& product,
                          std::size_t value_bytes, const RowTask* then) {
  if (last_stream_ == nullptr) plan_ = stream.context.create_spmv_plan(stream.handle, matrix);
  if (last_stream_.get() != &stream) last_stream_ = stream.shared_from_this();
  if (plan_ == nullptr) return false;
  if (Recording::of(stream) == nullptr) return call(stream, product, then);

  // A recorded call outlives the caller's scalars. Only a CPU has tasks, and it records nothing.
  const auto copy_of = [&](const void* scalar) {
    std::array<double, 2> kept{};
    std::memcpy(kept.data(), scalar, value_bytes);
    return kept;
  };
  return Recording::call_if_accepted(
      stream,
      [this, &stream, product, alpha = copy_of(product.alpha), beta = copy_of(product.beta)] {
        weft_spmm again = product;
        again.alpha = &alpha;
        again.beta = &beta;
        return call(stream, again, nullptr);
      });
}

bool PluginProduct::call(StreamState& stream, const weft_spmm& product, const RowTask* then) {
  Profiled profiled(stream, product_label(product.columns > 1, then != nullptr));
  const bool accepted = call_plugin(stream, plan_, product, then);
  if (accepted) {
    count(&Counters::plugin_products);
  } else {
    profiled.discard();
  }
  return accepted;
}

}  // namespace weft::detail
