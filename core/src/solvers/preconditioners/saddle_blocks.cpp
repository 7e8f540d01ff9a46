#include "solvers/preconditioners/saddle_blocks.hpp"

#include <fmt/format.h>

#include "solvers/fixed_rows.hpp"
#include "solvers/vector_steps.hpp"

namespace weft::detail {
namespace {

constexpr auto mark_constraint = [](auto row, auto a, auto sign, auto fixed, auto is_constraint) {
  is_constraint[row] = (sign * real(element_or_zero(a, row, row)) <= 0) & (fixed[row] == 0);
};

constexpr auto mark_listed = [](auto k, auto rows, auto is_constraint) {
  is_constraint[rows[k]] = true;
};

constexpr auto negate_flag = [](auto i, auto flags, auto negated) { negated[i] = !flags[i]; };

// The complement is [B C] E, where E = [diag(K)⁻¹ G; −I] has the rows in the matrix's own order.
// E is made from [G; C].
constexpr auto count_extension = [](auto row, auto pattern, auto places, auto counts) {
  counts[row] = select(places[row + 1] != places[row], 1,
                       pattern.row_offsets()[row + 1] - pattern.row_offsets()[row]);
};

constexpr auto fill_extension = [](auto row, auto a, auto right, auto places, auto offsets,
                                   auto columns, auto values) {
  when(places[row + 1] != places[row], [&] {
    columns[offsets[row]] = places[row];
    values[offsets[row]] = -1;
  }).otherwise([&] {
    const auto inverse = inverse_or_zero(element_or_zero(a, row, row));
    const auto shift = offsets[row] - right.row_offsets()[row];
    for (auto k : right.row(row)) {
      columns[k + shift] = right.columns()[k];
      values[k + shift] = inverse * right.values()[k];
    }
  });
};

template <class T>
Array<bool> find_constraints(SparseOperator<T>& matrix, std::vector<std::int64_t> given,
                             bool is_mostly_negative) {
  auto is_constraint = full(matrix.device, matrix.rows, false);
  if (matrix.ranks().maximum(!given.empty()) == 0) {
    parallel_for(matrix.rows, mark_constraint, matrix.narrow(), is_mostly_negative ? -1 : 1,
                 read_only(invert_fixed_rows(matrix)), is_constraint);
    return is_constraint;
  }
  std::ranges::sort(given);
  if (const auto twice = std::ranges::adjacent_find(given); twice != given.end()) {
    refuse_solver(fmt::format("schur.constraints has row {} twice", *twice));
  }
  parallel_for(std::ssize(given), mark_listed, read_only(to_device(matrix.device, given)),
               is_constraint);
  return is_constraint;
}

Array<bool> negated(View<const bool> flags) {
  auto others = uninitialized<bool>(flags.device(), flags.size());
  parallel_for(flags.size(), negate_flag, flags, others);
  return others;
}

}  // namespace

template <class T>
SaddleBlocks<T>::SaddleBlocks(SparseOperator<T>& matrix, const SchurOptions& options,
                              bool is_mostly_negative)
    : SaddleBlocks(matrix, options,
                   find_constraints(matrix, options.constraints, is_mostly_negative),
                   matrix.coupling ? matrix.coupling->columns : make_ghosts(matrix.blocks)) {}

template <class T>
SaddleBlocks<T>::SaddleBlocks(SparseOperator<T>& matrix, const SchurOptions& options,
                              View<const bool> is_constraint, const SharedGhosts& columns)
    : matrix_(matrix),
      given_complement_(options.complement),
      primal_(negated(is_constraint), *columns),
      constraints_(is_constraint, *columns),
      all_(full(matrix.device, matrix.rows, true), *columns) {
  if (primal_.columns->owners.total() == 0 || constraints_.columns->owners.total() == 0) {
    refuse_solver(fmt::format(
        "the preconditioner schur needs a saddle point, but {} row is a constraint: name them in "
        "schur.constraints, or use another preconditioner",
        primal_.columns->owners.total() == 0 ? "every" : "no"));
  }
}

template <class T>
RowBlock<T> SaddleBlocks<T>::own_complement() const {
  const HostCsr<double>& given = given_complement_;
  const Blocks& rows = constraints_.columns->owners;
  if (given.rows != rows.size() || given.cols != rows.size()) {
    refuse_solver(fmt::format("schur.complement is {}, but there are {} constraints",
                              shape_text(given.rows, given.cols), rows.size()));
  }
  HostCsr<T> typed{given.rows, given.cols, given.row_offsets, given.columns};
  for (const double value : given.values) typed.values.push_back(static_cast<RealOf<T>>(value));
  return {to_device(matrix_.device, std::move(typed)), rows, make_ghosts(rows)};
}

template <class T>
LinearOperator<T> SaddleBlocks<T>::as_operator(RowBlock<T> block) const {
  if (!matrix_.partition) return LinearOperator<T>(std::move(block.local));
  const Partition owners = Partition::from_count(matrix_.ranks(), block.rows.size());
  return LinearOperator<T>(std::make_shared<SparseOperator<T>>(owners, split(std::move(block))));
}

template <class T>
auto SaddleBlocks<T>::matrices() const -> Matrices {
  const RowBlock<T> a = joined(matrix_.split_view());
  Matrices made{.primal = as_operator(submatrix(a, primal_, primal_)),
                .gradient = split(submatrix(a, primal_, constraints_))};
  if (matrix_.ranks().maximum(given_complement_.rows > 0) != 0) {
    made.complement = as_operator(own_complement());
    return made;
  }

  const Device device = matrix_.device;
  const std::int64_t n = matrix_.rows;
  const RowBlock<T> right = submatrix(a, all_, constraints_);
  auto offsets = uninitialized<std::int32_t>(device, n + 1);
  parallel_for(n, count_extension, *right.local.weft_pattern(), constraints_.places, offsets);
  auto columns = uninitialized<std::int32_t>(device, counts_to_offsets(device, offsets.view()));
  auto values = uninitialized<T>(device, columns.size());
  parallel_for(n, fill_extension, a.local, right.local, constraints_.places, read_only(offsets),
               columns, values);
  const RowBlock<T> extension =
      right.with({make_pattern(n, right.local.cols(), std::move(offsets), std::move(columns)),
                  std::move(values)});
  made.complement = as_operator(product(submatrix(a, constraints_, all_), extension));
  return made;
}

#define INSTANTIATE(T) template class SaddleBlocks<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
