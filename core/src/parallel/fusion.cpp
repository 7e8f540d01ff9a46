#include "parallel/fusion.hpp"

#include <algorithm>

#include "backend/table_context.hpp"
#include "parallel/spans.hpp"
#include "runtime/profile.hpp"
#include "runtime/scoped_value.hpp"

namespace weft::detail {
namespace {

// Rows that go through all steps together: several vectors of them fit the second-level cache.
constexpr std::int64_t fused_rows = 2048;

thread_local Fusion* current_fusion = nullptr;

}  // namespace

void Fusion::run(StreamState& stream, const std::function<void()>& work) {
  if (of(stream.device) != nullptr) return work();
  run_outside([&] {
    Fusion fusion;
    fusion.stream_ = &stream;
    const ScopedValue fusing(current_fusion, &fusion);
    const ScopedValue watching(backend::calls_of_this_thread().before_each,
                               [] { current_fusion->flush(); });
    work();
    fusion.flush();
  });
}

void Fusion::run_outside(const std::function<void()>& work) {
  if (current_fusion != nullptr) current_fusion->flush();
  const ScopedValue not_fusing(current_fusion, nullptr);
  const ScopedValue not_watching(backend::calls_of_this_thread().before_each, nullptr);
  work();
}

Fusion* Fusion::of(const DeviceState& device) {
  Fusion* const fusion = current_fusion;
  return fusion != nullptr && &fusion->stream_->device == &device ? fusion : nullptr;
}

void Fusion::product(Device device, std::int64_t rows, const Region& x, Product product) {
  Fusion* const fusion = of(device.weft_state());
  if (fusion == nullptr || rows == 0) {
    product(nullptr);
    return;
  }
  fusion->flush();
  fusion->rows_ = rows;
  fusion->product_ = std::move(product);
  fusion->x_ = x;
}

void Fusion::step(const Call& call, std::int64_t rows) {
  Fusion* const fusion = of(call.place.weft_state()->device);
  if (fusion == nullptr || rows == 0) return run_items(call, 1, {rows, 1, 1});
  const Variant& variant = variant_of(call, prepare_slots(call.slots, call.place).device, {1});
  // A step may need a sum, which takes all rows.
  if (!fusion->sums_.empty()) fusion->flush();
  fusion->steps_.push_back(fusion->hold(call, variant, rows));
}

void Fusion::sum(const Call& call, std::int64_t rows, const Reduction& reduction) {
  Fusion* const fusion = of(call.place.weft_state()->device);
  if (fusion == nullptr || rows == 0) return run_reduction(call, 1, {rows, 1, 1}, reduction);
  const Work work = native_reduction(call, rows, reduction);
  if (!fusion->sums_.empty() && fusion->sums_.back().variant != &work.variant) fusion->flush();
  fusion->sums_.push_back({fusion->hold(call, work.variant, rows), reduction});
  fusion->unit_rows_ = work.unit_items;
}

// Other rows of the product still need what such a step would overwrite.
bool Fusion::writes_operand(const Call& call, const Variant& variant) const {
  return product_ && std::ranges::any_of(variant.written_slots, [&](std::uint32_t written) {
           const Slot& slot = call.slots[written];
           return overlap(slot.address, slot.elements * slot.element_bytes, x_.address,
                          x_.size * x_.element_bytes);
         });
}

Fusion::Step Fusion::hold(const Call& call, const Variant& variant, std::int64_t rows) {
  if (rows != rows_ || writes_operand(call, variant)) flush();
  note_operands(call, variant);
  rows_ = rows;
  const std::size_t first_slot = slots_.size();
  slots_.insert(slots_.end(), call.slots.begin(), call.slots.end());
  const Extents extents{rows, 1, 1};
  return {&variant, native_entry_of(call.code), first_slot, {nullptr, extents, {1, 1, 1}, extents}};
}

void Fusion::flush() {
  if (rows_ == 0) return;
  const ScopedValue not_fusing(current_fusion, nullptr);
  const ScopedValue not_watching(backend::calls_of_this_thread().before_each, nullptr);
  try {
    if (steps_.empty() && sums_.empty()) {
      product_(nullptr);
    } else {
      run_steps();
    }
  } catch (...) {
    clear();
    throw;
  }
  clear();
}

void Fusion::run_steps() {
  const std::int64_t units = divide_up(rows_, unit_rows_);
  const std::int64_t partial_words =
      sums_.empty() ? 0 : divide_up(units * sums_[0].reduction.bytes, sizeof(std::max_align_t));
  partials_.resize(partial_words * sums_.size());
  std::int64_t row_cost = 0;
  for (Step& step : steps_) {
    step.call.slots = &slots_[step.first_slot];
    row_cost += step.variant->item_cost;
  }
  for (std::size_t k = 0; k < sums_.size(); ++k) {
    Sum& sum = sums_[k];
    sum.call.slots = &slots_[sum.first_slot];
    slots_[sum.first_slot + partials_slot].host = &partials_[k * partial_words];
    row_cost += sum.variant->first_loop_cost;
  }

  const auto run = [](const void* self, std::int64_t begin, std::int64_t end) {
    static_cast<const Fusion*>(self)->run_units(begin, end);
  };
  const RowTask then{{.size = sizeof(weft_task),
                      .run = run,
                      .data = this,
                      .count = units,
                      .grain = native_grain(row_cost * unit_rows_)},
                     unit_rows_};
  if (!product_ || !product_(&then)) {
    const Profiled profiled(*stream_, (sums_.empty() ? steps_.back() : sums_[0]).variant->label);
    stream_->context.run_native(stream_->handle, then.task);
  }

  for (std::size_t k = 0; k < sums_.size(); ++k) {
    const Reduction& reduction = sums_[k].reduction;
    std::byte* const target = reduction.target.allocation->host + reduction.target.offset;
    std::fill_n(target, reduction.bytes, std::byte{0});
    reduction.finish(&partials_[k * partial_words], units, target);
  }
}

void Fusion::run_units(std::int64_t begin, std::int64_t end) const {
  const std::int64_t at_once = std::max<std::int64_t>(fused_rows / unit_rows_, 1);
  for (std::int64_t first = begin; first < end; first += at_once) {
    const std::int64_t last = std::min(first + at_once, end);
    for (const Step& step : steps_) {
      step.entry(&step.call, first * unit_rows_, std::min(last * unit_rows_, rows_));
    }
    for (const Sum& sum : sums_) sum.entry(&sum.call, first, last);
  }
}

void Fusion::clear() {
  rows_ = 0;
  unit_rows_ = 1;
  product_ = nullptr;
  steps_.clear();
  sums_.clear();
  slots_.clear();
}

}  // namespace weft::detail
