#include "solvers/direct/factorization.hpp"

#include <string>

#include "runtime/allocation.hpp"
#include "runtime/profile.hpp"
#include "sparse/pattern_tools.hpp"

namespace weft::detail {
namespace {

/// Untyped elements on a device.
struct Bytes {
  Bytes() = default;
  template <class T>
  explicit Bytes(View<T> view) : address(view.weft_address()), bytes(bytes_of<T>(view.size())) {}

  Address address;
  std::int64_t bytes = 0;
};

/// A square matrix in CSR form or, with a leading dimension, a dense one.
struct SquareMatrix {
  std::int64_t n = 0;
  std::uint16_t value_type = 0;
  std::int64_t value_bytes = 0;
  Bytes values;
  Bytes row_offsets;
  Bytes columns;
  std::int64_t leading_dimension = 0;
};

template <class T>
SquareMatrix square_matrix(std::int64_t n, View<const T> values) {
  return {n, abi_value_type<T>, sizeof(T), Bytes(values)};
}

StreamState& stream_for(const SquareMatrix& matrix) {
  return use_together({}, {matrix.values.address.allocation, matrix.row_offsets.address.allocation,
                           matrix.columns.address.allocation});
}

weft_analysis ask_plugin(StreamState& stream, const SquareMatrix& matrix, FactorKind kind) {
  const Profiled profiled(stream, "plugin analysis");
  const std::uint32_t abi_kind = kind == FactorKind::lu ? WEFT_LU : WEFT_CHOLESKY;
  if (matrix.leading_dimension != 0) {
    return stream.context.analyze_dense(stream.handle,
                                        {.size = sizeof(weft_dense),
                                         .value_type = matrix.value_type,
                                         .rows = matrix.n,
                                         .cols = matrix.n,
                                         .leading_dimension = matrix.leading_dimension,
                                         .values = to_abi(matrix.values.address)},
                                        abi_kind);
  }
  return stream.context.analyze_csr(
      stream.handle,
      {.size = sizeof(weft_csr),
       .value_type = matrix.value_type,
       .index_bytes = static_cast<std::uint16_t>(matrix.row_offsets.bytes / (matrix.n + 1)),
       .rows = matrix.n,
       .cols = matrix.n,
       .entries = matrix.values.bytes / matrix.value_bytes,
       .row_offsets = to_abi(matrix.row_offsets.address),
       .columns = to_abi(matrix.columns.address),
       .values = to_abi(matrix.values.address)},
      abi_kind);
}

/// Stands in on the host for a range on another device.
class Mirror {
 public:
  Mirror(Device host, std::int64_t bytes) : memory_(allocate(host, bytes, 1)) {}

  [[nodiscard]] Address weft_address() const { return {memory_.get()}; }

  void fetch(Address from) { read_bytes({}, memory_->host, from, memory_->bytes); }
  void send(Address to) const { write_bytes({}, to, memory_->host, memory_->bytes); }

 private:
  std::shared_ptr<Allocation> memory_;
};

}  // namespace

/// Factorization without its types.
class Factors {
 public:
  Factors(const SquareMatrix& matrix, FactorKind kind)
      : matrix_(matrix), kind_(kind), stream_(&stream_for(matrix)) {
    if (matrix.values.bytes == 0) return;
    analysis_ = ask_plugin(*stream_, matrix, kind);
    if (analysis_.factors == nullptr) move_to_host();
  }
  Factors(const Factors&) = delete;
  Factors& operator=(const Factors&) = delete;
  ~Factors() { destroy_factors(); }

  [[nodiscard]] FactorCost cost() const { return {analysis_.entries, analysis_.operations}; }
  [[nodiscard]] bool on_host() const { return host_ != nullptr; }

  FactorStatus factor() {
    factored_ = matrix_.n == 0;
    if (analysis_.factors == nullptr) return factored_ ? FactorStatus::ok : FactorStatus::singular;
    std::optional<std::uint32_t> outcome = plugin_factor();
    if (!outcome && host_ == nullptr) {
      move_to_host();
      outcome = plugin_factor();
    }
    factored_ = require_offered(outcome, stream_->device, "factor this matrix") == WEFT_FACTORED;
    if (factored_) return FactorStatus::ok;
    return outcome == WEFT_NOT_DEFINITE ? FactorStatus::not_definite : FactorStatus::singular;
  }

  void solve(Bytes b, Bytes x) {
    require_operands(b, x);
    if (matrix_.n == 0) return;
    use_together({},
                 {matrix_.values.address.allocation, b.address.allocation, x.address.allocation});
    if (host_ == nullptr) return plugin_solve(b.address, x.address);
    host_->b.fetch(b.address);
    plugin_solve(host_->b.weft_address(), host_->x.weft_address());
    host_->x.send(x.address);
  }

 private:
  struct HostCopy {
    Mirror values, row_offsets, columns, b, x;
  };

  void destroy_factors() noexcept {
    if (analysis_.factors == nullptr) return;
    stream_->context.destroy_factors(stream_->handle, analysis_.factors);
  }

  // Changes nothing where it throws.
  void move_to_host() {
    const Device host = device("cpu");
    SquareMatrix copy = matrix_;
    const auto mirrored = [&](Bytes& range) {
      Mirror mirror(host, range.bytes);
      mirror.fetch(std::exchange(range.address, mirror.weft_address()));
      return mirror;
    };
    const std::int64_t vector_bytes = matrix_.n * matrix_.value_bytes;
    auto arrays = std::make_unique<HostCopy>(
        HostCopy{mirrored(copy.values), mirrored(copy.row_offsets), mirrored(copy.columns),
                 Mirror(host, vector_bytes), Mirror(host, vector_bytes)});
    StreamState& stream = stream_for(copy);
    const weft_analysis analysis = ask_plugin(stream, copy, kind_);
    if (analysis.factors == nullptr) not_offered(stream.device, "factor this matrix");
    destroy_factors();
    host_ = std::move(arrays);
    stream_ = &stream;
    analysis_ = analysis;
  }

  std::optional<std::uint32_t> plugin_factor() {
    if (host_ != nullptr) host_->values.fetch(matrix_.values.address);
    const Profiled profiled(*stream_, "plugin factorisation");
    return stream_->context.factor(stream_->handle, analysis_.factors);
  }

  void plugin_solve(Address b, Address x) {
    const Profiled profiled(*stream_, "plugin direct solve");
    x.allocation->mark_written();
    stream_->context.solve(stream_->handle, analysis_.factors, to_abi(x), to_abi(b));
  }

  void require_operands(Bytes b, Bytes x) const {
    const auto refuse = [](const std::string& fault) {
      throw Error(ErrorCode::invalid_argument, "direct solve: " + fault);
    };
    if (!factored_) refuse("there are no factors (factor the matrix first, and check the outcome)");
    const std::int64_t b_size = b.bytes / matrix_.value_bytes;
    const std::int64_t x_size = x.bytes / matrix_.value_bytes;
    if (b_size != matrix_.n || x_size != matrix_.n) {
      refuse("a " + shape_text(matrix_.n, matrix_.n) + " matrix does not fit b of " +
             std::to_string(b_size) + " and x of " + std::to_string(x_size) + " elements");
    }
    if (overlap(b.address, b.bytes, x.address, x.bytes)) {
      refuse("x overlaps b (give it an array of its own)");
    }
  }

  const SquareMatrix matrix_;
  const FactorKind kind_;
  StreamState* stream_;  ///< The default one of the device that factors.
  std::unique_ptr<HostCopy> host_;
  weft_analysis analysis_{};  ///< Has no factors for a matrix without entries.
  bool factored_ = false;
};

template <class T>
template <class Index>
Factorization<T>::Factorization(const Csr<T, Index>& matrix, FactorKind kind) {
  if (matrix.rows() != matrix.cols()) {
    throw Error(ErrorCode::invalid_argument, "direct solve: the matrix is " +
                                                 shape_text(matrix.rows(), matrix.cols()) +
                                                 ", but must be square");
  }
  SquareMatrix square = square_matrix<T>(matrix.rows(), matrix.values());
  square.row_offsets = Bytes(matrix.row_offsets());
  square.columns = Bytes(matrix.columns());
  factors_ = std::make_unique<Factors>(square, kind);
}

template <class T>
Factorization<T>::Factorization(View<const T> values, std::int64_t n,
                                std::int64_t leading_dimension) {
  // The last column needs only its n elements.
  const std::int64_t size = values.size();
  if (n < 0 || leading_dimension < n || size < n ||
      (n > 1 && (size - n) / (n - 1) < leading_dimension)) {
    throw Error(ErrorCode::invalid_argument, "direct solve: " + std::to_string(size) +
                                                 " values do not hold a " + shape_text(n, n) +
                                                 " matrix with leading dimension " +
                                                 std::to_string(leading_dimension));
  }
  const std::int64_t used = n == 0 ? 0 : leading_dimension * (n - 1) + n;
  SquareMatrix square = square_matrix<T>(n, values.slice(0, used));
  square.leading_dimension = leading_dimension;
  factors_ = std::make_unique<Factors>(square, FactorKind::lu);
}

template <class T>
Factorization<T>::Factorization(Factorization&& other) noexcept = default;
template <class T>
Factorization<T>& Factorization<T>::operator=(Factorization&& other) noexcept = default;
template <class T>
Factorization<T>::~Factorization() = default;

template <class T>
FactorCost Factorization<T>::cost() const {
  return factors_->cost();
}

template <class T>
FactorStatus Factorization<T>::factor() {
  return factors_->factor();
}

template <class T>
void Factorization<T>::solve(View<const T> b, View<T> x) {
  factors_->solve(Bytes(b), Bytes(x));
}

template <class T>
bool Factorization<T>::on_host() const {
  return factors_->on_host();
}

#define INSTANTIATE(T) template class Factorization<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

#define INSTANTIATE(T, Index) \
  template WEFT_API Factorization<T>::Factorization(const Csr<T, Index>&, FactorKind);
WEFT_EACH_MATRIX(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
