#pragma once

#include <algorithm>
#include <vector>

#include "dense/row_steps.hpp"
#include "solvers/operators/work_columns.hpp"
#include "weft/parallel/transfer.hpp"

namespace weft::detail {

/// All that is kept for each right-hand side of a cycle. Those that are still running fill the
/// first columns, so that a product with the matrix takes them as one block.
class ColumnStore {
 public:
  /// One array of it.
  class Part {
   public:
    explicit Part(ColumnStore& store) : store_(store) { store_.parts_.push_back(this); }
    Part(const Part&) = delete;
    Part& operator=(const Part&) = delete;
    virtual ~Part() { std::erase(store_.parts_, this); }

    virtual void resize(std::int64_t capacity) = 0;
    virtual void move(std::int64_t from, std::int64_t to) = 0;

   protected:
    ColumnStore& store_;
  };

  explicit ColumnStore(Device where) : device(where) {}

  [[nodiscard]] std::int64_t capacity() const { return capacity_; }

  /// What the columns held is lost. Where the memory runs out, it goes back to one column and
  /// throws.
  void resize(std::int64_t capacity) {
    width = 1;
    try {
      resize_parts(capacity);
    } catch (const Error&) {
      resize_parts(1);
      throw;
    }
  }

  /// Ends a column, whose place the last one takes.
  void remove(std::int64_t column) {
    --width;
    if (column == width) return;
    for (Part* part : parts_) part->move(width, column);
  }

  const Device device;
  std::int64_t width = 1;  ///< The columns in use.

 private:
  void resize_parts(std::int64_t capacity) {
    capacity_ = 1;
    for (Part* part : parts_) part->resize(capacity);
    capacity_ = capacity;
  }

  std::int64_t capacity_ = 1;
  std::vector<Part*> parts_;
};

/// A vector for each right-hand side. As an operand it stands for those that are in use.
template <class X>
class Vectors : public ColumnStore::Part {
 public:
  Vectors(ColumnStore& store, std::int64_t rows) : Vectors(store, rows, padded_rows(rows)) {}

  [[nodiscard]] DenseView<X> view() const { return all_.slice_columns(0, store_.width); }
  operator DenseView<X>() const { return view(); }
  operator DenseView<const X>() const { return view(); }

  /// In use or not.
  [[nodiscard]] View<X> column(std::int64_t j) const { return all_.column(j); }

  void resize(std::int64_t capacity) final {
    // An array that is too large serves on, so going back to one column cannot fail.
    const std::int64_t span = dense_span(rows_, capacity, stride_);
    if (span > values_.size() || values_.empty()) values_ = uninitialized<X>(store_.device, span);
    all_ = {rows_, capacity, values_.slice(0, span), stride_};
    if (rows_ == 1) fill_bytes({}, values_.weft_address(), 0, bytes_of<X>(values_.size()));
  }

  void move(std::int64_t from, std::int64_t to) final { copy(column(from), column(to)); }

 protected:
  Vectors(ColumnStore& store, std::int64_t rows, std::int64_t stride)
      : Part(store), rows_(rows), stride_(stride) {
    resize(store.capacity());
  }

 private:
  std::int64_t rows_;
  std::int64_t stride_;
  Array<X> values_;
  DenseView<X> all_;
};

/// One value for each right-hand side, at first of zeros. A row step finds it at index 0.
template <class X>
class Scalars final : public Vectors<X> {
 public:
  explicit Scalars(ColumnStore& store) : Vectors<X>(store, 1, 1) {}

  [[nodiscard]] View<X> list() const { return this->view().values(); }
};

template <class X>
auto column_argument(const Vectors<X>& vectors, std::int64_t j) {
  return vectors.column(j).weft_argument();
}
template <class X>
auto column_argument(const Scalars<X>& scalars, std::int64_t j) {
  return read_only(scalars.column(j)).weft_argument();
}

}  // namespace weft::detail
