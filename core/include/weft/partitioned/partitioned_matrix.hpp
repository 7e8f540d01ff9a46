#pragma once

#include <concepts>

#include "weft/partitioned/partition.hpp"

namespace weft {
namespace detail {

template <class T>
struct SplitMatrix;
struct PartitionedAssemblyState;

/// Integers of any type, from the host or a device.
template <class List>
std::vector<std::int64_t> global_indices(const List& list) {
  if constexpr (Vector<const List>) {
    return global_indices(weft::to_host(list));
  } else {
    static_assert(std::is_integral_v<HostElement<const List>>, "Weft: indices must be integers");
    return {std::begin(list), std::end(list)};
  }
}

}  // namespace detail

/// One rank's rows of a square sparse matrix, on that rank's device and its default stream. Its
/// vectors have the same owners as its rows. It can be moved or cloned but not copied. Making one
/// is collective.
template <class T>
class WEFT_API PartitionedMatrix {
  static_assert(detail::check_matrix_value<T>());

 public:
  using value_type = T;

  /// From entries with global indices, as std::vectors or Arrays. Any rank may give entries of any
  /// row. Those of one position are summed. It goes where the values are, or to the default device.
  template <class Rows = std::vector<std::int64_t>, class Cols = std::vector<std::int64_t>,
            class Values = std::vector<T>>
  static PartitionedMatrix from_triplets(const Partition& partition, const Rows& row_ids,
                                         const Cols& col_ids, const Values& values);

  /// Deals out rank 0's matrix, to each rank's default device. The others' is not read.
  static PartitionedMatrix distribute(const Partition& partition, const Csr<T>& whole);
  /// The same from the host, so that no device need hold the whole. It is a template so that the
  /// other ranks can still write `{}`.
  template <std::same_as<T> U>
  static PartitionedMatrix distribute(const Partition& partition, HostCsr<U> whole) {
    return deal_out(partition, std::move(whole));
  }

  PartitionedMatrix(PartitionedMatrix&& other) noexcept;
  PartitionedMatrix& operator=(PartitionedMatrix&& other) noexcept;
  ~PartitionedMatrix();

  [[nodiscard]] const Partition& partition() const { return partition_; }
  /// Of all ranks.
  [[nodiscard]] std::int64_t global_nnz() const { return global_nnz_; }
  [[nodiscard]] Device device() const { return own_block().device(); }

  /// The entries whose row and column this rank both owns, by local index.
  [[nodiscard]] const Csr<T>& own_block() const&;
  /// A temporary gives a copy.
  [[nodiscard]] Csr<T> own_block() const&& { return own_block().clone(); }

  /// This is not collective.
  [[nodiscard]] PartitionedMatrix clone() const;

  /// For the library's own use. The rows are a rank's own, with global columns.
  PartitionedMatrix(const Partition& partition, detail::SplitMatrix<T> parts,
                    std::int64_t global_nnz);
  static PartitionedMatrix weft_from_rows(const Partition& partition,
                                          HostCsr<T, std::int64_t> rows);
  [[nodiscard]] detail::SplitMatrix<T>& weft_parts() const;

 private:
  static PartitionedMatrix deal_out(const Partition& partition, HostCsr<T> whole);

  Partition partition_;
  std::unique_ptr<detail::SplitMatrix<T>> parts_;
  std::int64_t global_nnz_;
};

/// Collective: y = alpha A x + beta y, on the elements that this rank owns. It fetches the others
/// that it needs itself, so x needs no ghosts.
template <class T>
WEFT_API void multiply(std::type_identity_t<T> alpha, const PartitionedMatrix<T>& matrix,
                       std::type_identity_t<View<const T>> x, std::type_identity_t<T> beta,
                       std::type_identity_t<View<T>> y);

/// Where each rank's triplets lie in a partitioned matrix. New values then take one exchange with
/// the neighbours and two kernels, and no sort or allocation. Copies share it. All is collective.
///
/// The values of one position are summed in a fixed order: the owner's, and then by ascending rank.
class WEFT_API PartitionedAssembly {
 public:
  /// The lists hold global indices of any ranks, as std::vectors or Arrays, and may repeat. A
  /// triplet with a row or a column of -1 is left out, as for a node whose value is known.
  template <class Rows = std::vector<std::int64_t>, class Cols = std::vector<std::int64_t>>
  PartitionedAssembly(Device device, const Partition& partition, const Rows& row_ids,
                      const Cols& col_ids) {
    partition.communicator().together([&] {
      analyse(device, partition, detail::global_indices(row_ids), detail::global_indices(col_ids));
    });
  }
  template <class Rows = std::vector<std::int64_t>, class Cols = std::vector<std::int64_t>>
  PartitionedAssembly(const Partition& partition, const Rows& row_ids, const Cols& col_ids) {
    partition.communicator().together([&] {
      analyse(default_device(), partition, detail::global_indices(row_ids),
              detail::global_indices(col_ids));
    });
  }

  /// Of this rank.
  [[nodiscard]] std::int64_t triplets() const;

  /// A new matrix from an Array or a View with a value for each of this rank's triplets.
  template <detail::Vector Values>
  [[nodiscard]] auto matrix(const Values& values) const {
    return make_matrix<detail::ElementOf<Values>>(values.view());
  }

  /// Replaces all values of a matrix that `matrix` made, or of a clone of one.
  template <class T>
  void refill(PartitionedMatrix<T>& target, std::type_identity_t<View<const T>> values) const;

  // A move is a copy, and leaves nothing empty.
  PartitionedAssembly(const PartitionedAssembly&) = default;
  PartitionedAssembly& operator=(const PartitionedAssembly&) = default;
  ~PartitionedAssembly() = default;

 private:
  void analyse(Device device, const Partition& partition, std::vector<std::int64_t> rows,
               std::vector<std::int64_t> cols);
  template <class T>
  [[nodiscard]] PartitionedMatrix<T> make_matrix(View<const T> values) const;

  std::shared_ptr<detail::PartitionedAssemblyState> state_;
};

template <class T>
template <class Rows, class Cols, class Values>
PartitionedMatrix<T> PartitionedMatrix<T>::from_triplets(const Partition& partition,
                                                         const Rows& row_ids, const Cols& col_ids,
                                                         const Values& values) {
  std::unique_ptr<PartitionedMatrix> made;
  partition.communicator().together([&] {
    const auto given = detail::on_device(Place(), values);
    made = std::make_unique<PartitionedMatrix>(
        PartitionedAssembly(given.device(), partition, row_ids, col_ids).matrix(given));
  });
  return std::move(*made);
}

}  // namespace weft
