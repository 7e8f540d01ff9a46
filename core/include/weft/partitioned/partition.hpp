#pragma once

#include <vector>

#include "weft/partitioned/communicator.hpp"
#include "weft/sparse/host_csr.hpp"

namespace weft {
namespace detail {
struct PartitionState;
}

/// Which rank owns each of the global indices from 0 up to a size, and which others' indices a rank
/// keeps as ghosts. A rank's *local* indices count those that it owns, and then its ghosts. Copies
/// share it. Making one is collective.
class WEFT_API Partition {
 public:
  /// Consecutive indices, in shares as even as whole blocks of `block_size` allow.
  static Partition uniform(const Communicator& communicator, std::int64_t size, int block_size = 1);

  /// Consecutive indices, of which each rank names its own count.
  static Partition from_count(const Communicator& communicator, std::int64_t owned);

  /// Each rank lists what it owns, in its local order. Each index must be listed exactly once.
  static Partition from_owned(const Communicator& communicator, std::vector<std::int64_t> owned);

  /// Rows with few entries between ranks, and about as many on each, as METIS finds them. Only rank
  /// 0's matrix is read. Throws Error(unsupported) where Weft was built without METIS.
  template <class T>
  static Partition metis(const Communicator& communicator, const Csr<T>& matrix,
                         int block_size = 1) {
    std::vector<std::int32_t> row_offsets;
    std::vector<std::int32_t> columns;
    communicator.together([&] {
      if (communicator.rank() != 0) return;
      row_offsets = weft::to_host(matrix.row_offsets());
      columns = weft::to_host(matrix.columns());
    });
    return by_metis(communicator, communicator.rank() == 0 ? matrix.cols() : 0, row_offsets,
                    columns, block_size);
  }
  /// The same for a matrix on the host.
  template <class T>
  static Partition metis(const Communicator& communicator, const HostCsr<T>& matrix,
                         int block_size = 1);

  /// Whether Weft was built with METIS.
  static bool has_metis();

  /// The same owners, with these ghosts in this order. None may be owned here, or repeat.
  [[nodiscard]] Partition with_ghosts(std::vector<std::int64_t> ghosts) const;

  [[nodiscard]] const Communicator& communicator() const;
  [[nodiscard]] std::int64_t global_size() const;
  [[nodiscard]] std::int64_t owned_size() const;
  [[nodiscard]] std::int64_t ghost_size() const;

  [[nodiscard]] std::int64_t global_index(std::int64_t local) const;
  /// -1 for an index that is neither owned nor a ghost here.
  [[nodiscard]] std::int64_t local_index(std::int64_t global) const;

  // A move is a copy, and leaves nothing empty.
  Partition(const Partition&) = default;
  Partition& operator=(const Partition&) = default;
  ~Partition() = default;

  /// For the library's own use.
  explicit Partition(detail::PartitionState state);
  [[nodiscard]] const detail::PartitionState& weft_state() const { return *state_; }

 private:
  static Partition by_metis(const Communicator& communicator, std::int64_t cols,
                            const std::vector<std::int32_t>& row_offsets,
                            const std::vector<std::int32_t>& columns, int block_size);

  std::shared_ptr<const detail::PartitionState> state_;
};

}  // namespace weft
