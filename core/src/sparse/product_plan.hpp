#pragma once

#include "sparse/elimination.hpp"
#include "sparse/plugin_product.hpp"
#include "sparse/sliced_product.hpp"

namespace weft::detail {

/// What one matrix's products keep from one to the next.
template <class T, class Index>
struct ProductPlan {
  struct Workspace {
    PluginProduct plugin;
    SlicedProduct<T, Index> sliced;
    GenericProduct<T, Index> generic;
    std::uint64_t counted_version = 0;
    std::int64_t products = 0;  ///< With the values of that version.
    /// Transposed products run on a copy, so that no two work items add to one element.
    Csr<T, Index> transpose;
    std::uint64_t transpose_version = 0;
  };

  ProductPlan(SharedPattern<Index> where, Address what)
      : pattern(std::move(where)), values(retain(what)) {}
  ~ProductPlan() { recover_from_fork(); }

  /// Changes with the values; 0 where they may change unannounced.
  [[nodiscard]] std::uint64_t version() const {
    return writes_are_reported ? values->known_writes() : values->version();
  }

  /// The workspace serves one product at a time, on the host and on the device.
  [[nodiscard]] std::unique_lock<WorkMutex> lock_workspace(StreamState& stream) {
    recover_from_fork();
    std::unique_lock lock(mutex);
    if (last_stream.get() != &stream) {
      if (last_stream != nullptr) stream.follow(*last_stream);
      last_stream = stream.shared_from_this();
    }
    return lock;
  }

  /// What a thread of the parent was changing cannot be trusted, even to be destroyed.
  void recover_from_fork() {
    mutex.recover([&] {
      std::construct_at(&last_stream);
      std::construct_at(&workspace);
    });
  }

  // These outlive the plugin's plan, which is made from them.
  const SharedPattern<Index> pattern;
  const std::shared_ptr<Allocation> values;

  /// Null until Dirichlet has to do with the matrix.
  std::shared_ptr<Elimination<T>> elimination;

  std::atomic<bool> writes_are_reported = false;
  bool expects_many = false;
  WorkMutex mutex;
  std::shared_ptr<StreamState> last_stream;
  Workspace workspace;
};

}  // namespace weft::detail
