// A plugin that passes every call to the one that WRAPPED_PLUGIN names, but for the change that
// WRAPPED_CHANGE names: a planted fault, or a capability taken away.

#include <cstddef>
#include <cstdlib>
#include <map>
#include <string>

#include "weft/backend/abi.h"
#include "weft/backend/shared_library.hpp"
#include "weft/ir/kernel.hpp"

namespace {

using weft::ir::Instruction;
using weft::ir::Op;
using weft::ir::Type;

weft_plugin inner;
weft_plugin outer;

template <void (*edit)(Instruction&)>
void miscompile() {
  outer.build_kernel = [](weft_context* context, const weft_source* source, weft_kernel** kernel,
                          std::uint32_t* max_group_size) {
    weft::ir::Kernel ir = weft::ir::decode({source->code, source->code_bytes});
    for (Instruction& in : ir.instructions) edit(in);
    const std::string code = weft::ir::encode(ir);
    weft_source edited = *source;
    edited.code = code.c_str();
    edited.code_bytes = code.size();
    return inner.build_kernel(context, &edited, kernel, max_group_size);
  };
}

void round_ties_away(Instruction& in) {
  if (in.op == Op::rint) in.op = Op::round;
}

void confuse_or_with_xor(Instruction& in) {
  if (in.op == Op::bit_or && in.type == Type::u64) in.op = Op::bit_xor;
}

void drop_barrier(Instruction& in) {
  if (in.op == Op::barrier) in = {Op::constant, Type::i32};
}

template <std::uint32_t flags>
void withhold() {
  outer.describe = [](std::uint32_t device, weft_device_info* info) {
    const weft_status status = inner.describe(device, info);
    info->flags &= ~flags;
    return status;
  };
}

void drop_copies() {
  outer.copy = [](auto...) -> weft_status { return WEFT_OK; };
}

void refuse_fills() {
  outer.fill = [](auto...) -> weft_status { return WEFT_UNSUPPORTED; };
  outer.last_error = [] { return "fill is not written yet"; };
}

void round_offsets_of_writes() {
  outer.write = [](weft_context* context, weft_stream* stream, weft_address to, const void* from,
                   std::uint64_t bytes) {
    return inner.write(context, stream, {to.buffer, to.offset / 4 * 4}, from, bytes);
  };
}

void ignore_events() {
  outer.wait_event = [](auto...) -> weft_status { return WEFT_OK; };
}

void give_milliseconds() {
  outer.elapsed_seconds = [](weft_context* context, weft_event* from, weft_event* to,
                             double* time) {
    const weft_status status = inner.elapsed_seconds(context, from, to, time);
    *time *= 1000;
    return status;
  };
}

void keep_stale_values() {
  outer.spmv = [](weft_context* context, weft_stream* stream, weft_spmv_plan* plan,
                  const weft_spmv* product) {
    weft_spmv stale = *product;
    stale.values_version = 1;
    return inner.spmv(context, stream, plan, &stale);
  };
}

void ignore_leading_dimension() {
  outer.gemm = [](weft_context* context, weft_stream* stream, const weft_gemm* product) {
    weft_dense packed = *product->a;
    packed.leading_dimension = packed.rows;
    weft_gemm changed = *product;
    changed.a = &packed;
    return inner.gemm(context, stream, &changed);
  };
}

void offer_only_what_is_required() {
  withhold<WEFT_DEVICE_FP64 | WEFT_DEVICE_ATOMIC64>();
  outer.size = offsetof(weft_plugin, compiler_identity);
}

}  // namespace

const weft_plugin* weft_plugin_entry(const weft_host* host) {
  const char* file = std::getenv("WRAPPED_PLUGIN");
  const char* change = std::getenv("WRAPPED_CHANGE");
  if (file == nullptr || change == nullptr) return nullptr;
  void* entry = weft::backend::SharedLibrary(file).find("weft_plugin_entry");
  outer = inner = *reinterpret_cast<decltype(&weft_plugin_entry)>(entry)(host);
  outer.compiler_identity = nullptr;  // A faulty kernel must not reach the disk cache.

  const std::map<std::string, void (*)()> changes = {
      {"none", [] {}},
      {"dropped_copy", drop_copies},
      {"refused_fill", refuse_fills},
      {"wrong_offset", round_offsets_of_writes},
      {"ignored_event", ignore_events},
      {"milliseconds", give_milliseconds},
      {"stale_values", keep_stale_values},
      {"packed_matrix", ignore_leading_dimension},
      {"wrong_rounding", miscompile<round_ties_away>},
      {"wrong_operator", miscompile<confuse_or_with_xor>},
      {"dropped_barrier", miscompile<drop_barrier>},
      {"minimal", offer_only_what_is_required}};
  changes.at(change)();
  return &outer;
}
