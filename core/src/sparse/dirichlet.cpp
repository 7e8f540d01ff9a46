#include "weft/sparse/dirichlet.hpp"

#include "sparse/lifting.hpp"

namespace weft {

/// What a Dirichlet keeps from one call to the next, for each type of value.
struct detail::DirichletMemory {
  template <class T>
  struct Typed {
    void note_matrix(std::shared_ptr<Elimination<T>> matrix) {
      if (matrix == last) return;
      const ForkDelay delay;
      earlier.push_back(std::exchange(last, std::move(matrix)));
      std::erase_if(earlier,
                    [&](const auto& other) { return other.expired() || other.lock() == last; });
    }

    /// The matrix that a call without one means. It throws where that is in doubt.
    [[nodiscard]] const ClearedEntries<T>& only_matrix() const {
      const char* caller = "Dirichlet::apply(values, b)";
      if (!last)
        refuse_call(caller, "it has no matrix of b's type yet: call apply(A, values, b) first");
      if (!std::ranges::all_of(earlier, &std::weak_ptr<Elimination<T>>::expired)) {
        refuse_call(caller,
                    "it serves several matrices: pass the matrix, or give each its own Dirichlet");
      }
      const auto values = last->values.lock();
      if (values && values->known_writes() != last->writes_when_applied) {
        refuse_call(caller,
                    "the matrix was written since the last apply: call apply(A, values, b)");
      }
      return *last->entries;
    }

    // So that the first system needs no allocation.
    std::shared_ptr<ClearedEntries<T>> spare_entries;
    std::shared_ptr<Lifting<T>> spare_lifting;

    std::shared_ptr<Elimination<T>> last;
    std::vector<std::weak_ptr<Elimination<T>>> earlier;
  };

  template <class T>
  Typed<T>& of() {
    return std::get<Typed<T>>(typed);
  }

  WorkMutex mutex;
  OfEachValue<std::tuple, Typed> typed;
};

namespace {

// Yields the unknown where it has no diagonal entry.
constexpr auto claim_unknown = [](auto k, auto pattern, auto ids, auto slots) {
  const auto id = ids[k];
  atomic_max(slots, id, k);
  return select(pattern.find(id, id) < 0, cast<std::int64_t>(id), pattern.rows());
};

}  // namespace

template <class Index>
void Dirichlet<Index>::analyse(Place place, const detail::SharedPattern<Index>& pattern,
                               const detail::IndexList& ids) {
  using namespace detail;
  const std::int64_t n = pattern->rows;
  if (pattern->cols != n) {
    refuse_call("Dirichlet", "the matrix must be square, but is " + shape_text(*pattern));
  }

  count_ = ids.region.size;
  require_indices_fit<std::int32_t>(1, count_, count_);
  pattern_ = keep_pattern(place, pattern);
  slots_ = uninitialized<std::int32_t>(place, n);
  fill_bytes(place, slots_.weft_address(), 0xff, bytes_of<std::int32_t>(n));
  const auto unknowns = checked_indices<Index>(place, "Dirichlet", ids, n, "row");
  const std::int64_t bad =
      parallel_reduce(place, count_, minimum, n, claim_unknown, *pattern, unknowns, slots_);
  if (bad == n) return;
  refuse_call("Dirichlet", "row " + std::to_string(bad) +
                               " stores no diagonal entry: add a triplet there, even one of 0");
}

template <class Index>
template <class T>
void Dirichlet<Index>::reserve(Place place) {
  memory_ = std::make_shared<detail::DirichletMemory>();
  auto& memory = memory_->of<T>();
  memory.spare_entries =
      std::make_shared<detail::ClearedEntries<T>>(place, pattern_->rows, pattern_->nnz());
  memory.spare_lifting = std::make_shared<detail::Lifting<T>>(place, pattern_->rows);
}

template <class Index>
template <class T>
void Dirichlet<Index>::require_vectors(View<const T> values, View<T> b) const {
  using namespace detail;
  if (!pattern_) refuse_call("Dirichlet", "it was moved from");
  if (values.size() != count_ || b.size() != pattern_->rows) {
    refuse_call("Dirichlet", std::to_string(count_) + " unknowns of a " + shape_text(*pattern_) +
                                 " matrix do not fit " + std::to_string(values.size()) +
                                 " values and a right-hand side of " + std::to_string(b.size()));
  }
  if (views_overlap(values, b)) {
    refuse_call("Dirichlet", "the values and the right-hand side may not overlap");
  }
}

template <class Index>
template <class T>
void Dirichlet<Index>::apply(Place place, Csr<T, Index>& matrix,
                             std::type_identity_t<View<const T>> values,
                             std::type_identity_t<View<T>> b) const {
  using namespace detail;
  require_vectors<T>(values, b);
  if (matrix.weft_plan() == nullptr && b.size() > 0) {
    refuse_call(
        "Dirichlet",
        "the matrix is empty or was moved from: once a Solver has it, call apply(values, b)");
  }
  place = place_of(place, {matrix.values().weft_address(), slots_.weft_address(),
                           values.weft_address(), b.weft_address()});
  require_pattern(place, "Dirichlet", "the matrix", *matrix.weft_pattern(), *pattern_);
  if (views_overlap(matrix.values(), b) || views_overlap(matrix.values(), values)) {
    refuse_call("Dirichlet", "the matrix, the values and the right-hand side may not overlap");
  }
  const auto diagonal = static_cast<RealOf<T>>(options_.diagonal);
  if (!std::isnormal(diagonal)) {
    refuse_call("Dirichlet", "the option `diagonal` must be finite and not 0 in the matrix's type");
  }
  if (b.size() == 0) return;

  const std::lock_guard lock(memory_->mutex);
  auto& memory = memory_->of<T>();
  memory.note_matrix(
      eliminate(place, matrix, slots_, diagonal, options_.columns, memory.spare_entries));
  lift<T>(place, *pattern_, *memory.last->entries, slots_, values, b, memory.spare_lifting);
}

template <class Index>
template <class T>
void Dirichlet<Index>::apply_to_vector(Place place, View<const T> values, View<T> b) const {
  using namespace detail;
  require_vectors<T>(values, b);
  if (b.size() == 0) return;
  place = place_of(place, {slots_.weft_address(), values.weft_address(), b.weft_address()});
  const std::lock_guard lock(memory_->mutex);
  auto& memory = memory_->of<T>();
  lift<T>(place, *pattern_, memory.only_matrix(), slots_, values, b, memory.spare_lifting);
}

template <class Index>
template <class T>
void Dirichlet<Index>::restore(Place place, Csr<T, Index>& matrix) const {
  detail::restore_eliminated(detail::place_of(place, matrix), matrix);
}

template class Dirichlet<std::int32_t>;
template class Dirichlet<std::int64_t>;

#define INSTANTIATE(T, Index)                                                                    \
  template WEFT_API void Dirichlet<Index>::reserve<T>(Place);                                    \
  template WEFT_API void Dirichlet<Index>::apply(Place, Csr<T, Index>&, View<const T>, View<T>)  \
      const;                                                                                     \
  template WEFT_API void Dirichlet<Index>::apply_to_vector(Place, View<const T>, View<T>) const; \
  template WEFT_API void Dirichlet<Index>::restore(Place, Csr<T, Index>&) const;
WEFT_EACH_MATRIX(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft
