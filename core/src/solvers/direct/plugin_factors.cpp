#include "solvers/direct/plugin_factors.hpp"

#include "runtime/allocation.hpp"
#include "runtime/fork.hpp"
#include "runtime/profile.hpp"

namespace weft::detail {
namespace {

// For a plugin that gives no time: what one core does with little help from a BLAS.
constexpr double plain_operations_per_second = 5e9;

weft_dense dense_of(const UntypedColumns& block, std::uint16_t value_type) {
  return {.size = sizeof(weft_dense),
          .value_type = value_type,
          .rows = block.rows,
          .cols = block.cols,
          .leading_dimension = block.leading_dimension,
          .values = to_abi(block.address)};
}

weft_analysis ask_plugin(StreamState& stream, const SquareMatrix& matrix, std::uint32_t kind) {
  // A solver's libraries have locks of their own, which the child of a fork must not find held.
  const ForkDelay delay;
  const Profiled profiled(stream, "plugin analysis");
  if (matrix.is_dense()) {
    return stream.context.analyze_dense(stream.handle, dense_of(matrix.values, matrix.value_type),
                                        kind);
  }
  return stream.context.analyze_csr(
      stream.handle,
      {.size = sizeof(weft_csr),
       .value_type = matrix.value_type,
       .index_bytes = static_cast<std::uint16_t>(matrix.row_offsets.element_bytes),
       .rows = matrix.n,
       .cols = matrix.n,
       .entries = matrix.values.rows,
       .row_offsets = to_abi(matrix.row_offsets.address),
       .columns = to_abi(matrix.columns.address),
       .values = to_abi(matrix.values.address)},
      kind);
}

/// Stands in on the host for columns on another device, without the gaps between them.
class Mirror {
 public:
  /// Makes room for these columns, and gives their place.
  UntypedColumns shaped_like(UntypedColumns block) {
    const std::int64_t bytes = block.rows * block.cols * block.element_bytes;
    if (!memory_ || bytes > memory_->bytes) memory_ = allocate(device("cpu"), bytes, 1);
    block.address = {memory_.get()};
    block.leading_dimension = block.rows;
    return block;
  }

  UntypedColumns fetch(const UntypedColumns& from) {
    const UntypedColumns here = shaped_like(from);
    for_each_run(from, [](Address there, std::byte* own, std::int64_t bytes) {
      read_bytes({}, own, there, bytes);
    });
    return here;
  }

  void send(const UntypedColumns& to) const {
    for_each_run(to, [](Address there, std::byte* own, std::int64_t bytes) {
      write_bytes({}, there, own, bytes);
    });
  }

 private:
  template <class Copy>
  void for_each_run(const UntypedColumns& block, Copy copy) const {
    const bool is_one_run = block.leading_dimension == block.rows;
    const std::int64_t bytes = block.rows * block.element_bytes * (is_one_run ? block.cols : 1);
    Address there = block.address;
    for (std::int64_t run = 0; run < (is_one_run ? 1 : block.cols); ++run) {
      copy(there, memory_->host + run * bytes, bytes);
      there.offset += block.leading_dimension * block.element_bytes;
    }
  }

  std::shared_ptr<Allocation> memory_;
};

}  // namespace

struct PluginFactors::HostCopy {
  Mirror values, row_offsets, columns, b, x;
};

PluginFactors::PluginFactors(const SquareMatrix& matrix, std::span<const std::uint32_t> kinds,
                             Site site)
    : matrix_(matrix) {
  if (matrix.values.rows == 0) return;
  if (site == Site::device_first && analyse(matrix, kinds)) return;

  host_ = std::make_unique<HostCopy>();
  SquareMatrix copy = matrix;
  copy.values = host_->values.fetch(matrix.values);
  if (!matrix.is_dense()) {
    copy.row_offsets = host_->row_offsets.fetch(matrix.row_offsets);
    copy.columns = host_->columns.fetch(matrix.columns);
  }
  // So that a solve for one column allocates nothing.
  UntypedColumns column = matrix.values;
  column.rows = matrix.n;
  column.cols = 1;
  host_->b.shaped_like(column);
  host_->x.shaped_like(column);
  if (!analyse(copy, kinds)) not_offered(stream_->device, "factor this matrix");
}

PluginFactors::~PluginFactors() {
  if (analysis_.factors == nullptr) return;
  const ForkDelay delay;
  stream_->context.destroy_factors(stream_->handle, analysis_.factors);
}

bool PluginFactors::analyse(const SquareMatrix& matrix, std::span<const std::uint32_t> kinds) {
  stream_ =
      &use_together({}, {matrix.values.address.allocation, matrix.row_offsets.address.allocation,
                         matrix.columns.address.allocation});
  for (const std::uint32_t kind : kinds) {
    kind_ = kind;
    analysis_ = ask_plugin(*stream_, matrix, kind);
    if (analysis_.factors != nullptr) return true;
  }
  return false;
}

FactorizationCost PluginFactors::cost() const {
  const double value_bytes = analysis_.entries * static_cast<double>(matrix_.values.element_bytes);
  return {analysis_.entries, analysis_.operations,
          analysis_.bytes > 0 ? analysis_.bytes : value_bytes,
          analysis_.seconds > 0 ? analysis_.seconds
                                : analysis_.operations / plain_operations_per_second};
}

std::optional<weft_factor_report> PluginFactors::factor(std::uint32_t allowed_shortcuts) {
  if (matrix_.n == 0)
    return weft_factor_report{.outcome = WEFT_FACTORED, .has_inertia = 1, .smallest_pivot = 1};
  if (analysis_.factors == nullptr) return weft_factor_report{.outcome = WEFT_SINGULAR};
  if (host_) host_->values.fetch(matrix_.values);
  const ForkDelay delay;
  const Profiled profiled(*stream_, "plugin factorisation");
  return stream_->context.factor_with_shortcuts(stream_->handle, analysis_.factors,
                                                allowed_shortcuts);
}

bool PluginFactors::solve_untyped(const UntypedColumns& b, const UntypedColumns& x,
                                  bool is_adjoint) {
  if (b.rows == 0 || b.cols == 0) return true;
  use_together({}, {matrix_.values.address.allocation, b.address.allocation, x.address.allocation});
  if (!host_) return plugin_solve(b, x, is_adjoint);
  if (!plugin_solve(host_->b.fetch(b), host_->x.shaped_like(x), is_adjoint)) return false;
  host_->x.send(x);
  return true;
}

bool PluginFactors::plugin_solve(const UntypedColumns& b, const UntypedColumns& x,
                                 bool is_adjoint) {
  const ForkDelay delay;
  const Profiled profiled(*stream_, "plugin direct solve");
  x.address.allocation->mark_written();
  return stream_->context.solve_columns(
      stream_->handle, analysis_.factors, is_adjoint ? WEFT_CONJUGATE_TRANSPOSE : WEFT_PLAIN,
      dense_of(x, matrix_.value_type), dense_of(b, matrix_.value_type));
}

}  // namespace weft::detail
