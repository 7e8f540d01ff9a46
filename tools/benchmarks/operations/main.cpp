// Weft's side of run.py. It loads the operands from a folder. Each line of input then names an
// operation and a number of calls, and gets the seconds of one call. With no calls, it writes the
// operation's result into the folder.

#include <chrono>
#include <filesystem>
#include <iostream>
#include <map>

#include "weft/weft.hpp"

namespace {

using namespace weft;
using Clock = std::chrono::steady_clock;

template <class T, class Index>
class Operations {
  using Matrix = Csr<T, Index>;
  using Real = decltype(std::abs(T()));

 public:
  Operations() {
    add_vector_operations();
    add_matrix_operations();
    add_file_operations();
  }

  void serve() {
    std::string name;
    for (int calls = 0; std::cin >> name >> calls;) {
      const auto& operation = all_.at(name);
      const auto start = Clock::now();
      for (int call = 0; call < std::max(calls, 1); ++call) operation(calls == 0);
      synchronize();
      const std::chrono::duration<double> all = Clock::now() - start;
      std::cout << all.count() / std::max(calls, 1) << '\n' << std::flush;
    }
  }

 private:
  static Matrix read(const char* path) {
    return to_device(MatrixReader(path).read_csr<T, Index>());
  }

  template <class Result>
  static void save(const Result& result) {
    if constexpr (std::is_same_v<Result, Matrix>) {
      write_matrix("result.npz", result);
    } else if constexpr (
        requires { result.column_offsets(); } || requires { result.row_indices(); }) {
      save(to_csr(result));
    } else if constexpr (requires { result.size(); }) {
      write_npy("result.npy", result);
    } else {
      save(full(1, result));
    }
  }

  void add(const char* name, auto code) {
    all_[name] = [code](bool saves) {
      const auto result = code();
      if (saves) save(result);
    };
  }
  /// For code that writes `out_`.
  void add_writing(const char* name, std::int64_t size, auto code) {
    add(name, [=, this] {
      const View<T> out = out_.slice(0, size);
      code(out);
      return out;
    });
  }

  void add_vector_operations() {
    const std::int64_t n = x_.size();
    add_writing("fill", n, [](auto out) { fill(out, T(2)); });
    add_writing("copy", n, [this](auto out) { weft::copy(x_, out); });
    add_writing("axpy", n, [this](auto out) { assign(out, T(2) * x_ + y_); });
    add_writing("functions", n, [this](auto out) { assign(out, exp(x_) + sqrt(y_) * sin(x_)); });
    add_writing("scan", n, [this](auto out) { inclusive_scan(y_, out, plus); });
    add_writing("gather", n, [this](auto out) { gather(x_, order_, out); });
    add_writing("scatter", n, [this](auto out) { scatter(x_, order_, out); });
    add("sum", [this] { return sum(y_); });
    add("dot", [this] { return dot(y_, y_); });
    add("norm", [this] { return weft::norm(x_); });
    add("max", [this] { return weft::max(keys_); });
    add("compact", [this] { return compact(keys_, [](auto key) { return key > 0; }); });
    const auto sorted = [](auto keys) {
      weft::sort(keys);
      return keys;
    };
    add("sort", [=, this] { return sorted(keys_.clone()); });
    add("sort_integers", [=, this] { return sorted(order_.clone()); });
    add("sort_by_key", [this] {
      auto values = order_.clone();
      sort_by_key(keys_.clone(), values);
      return values;
    });
  }

  void add_matrix_operations() {
    const std::int64_t n = a_.rows();
    const View<const T> x = x_.slice(0, n);
    add("from_triplets", [=, this] { return Matrix::from_triplets(n, n, rows_, cols_, values_); });
    add("refill", [this] {
      assembly_.refill(assembled_, values_);
      return assembled_.values();
    });
    add("transpose", [this] { return transpose(a_); });
    add("to_csc", [this] { return to_csc(a_); });
    add("to_coo", [this] { return to_coo(a_); });
    add("add", [this] { return weft::add(1, a_, 1, b_); });
    add("broadcast", [this] { return broadcast([](auto a, auto b) { return a + b; }, a_, b_); });
    add("scale_rows", [=, this] {
      Matrix scaled = a_.clone();
      scale_rows(scaled, x);
      return scaled;
    });
    add("diagonal", [this] { return diagonal(a_); });
    add("lower_triangle", [this] { return lower_triangle(a_); });
    add("drop_small", [this] { return drop_small(a_, 0.5); });
    add("reduce_rows", [this] { return reduce_rows(a_, plus, T()); });
    add("reduce_columns", [this] { return reduce_columns(a_, plus, T()); });
    add("frobenius_norm", [this] { return frobenius_norm(a_); });
    add("one_norm", [this] { return one_norm(a_); });
    add("infinity_norm", [this] { return infinity_norm(a_); });
    add_writing("spmv", n, [=, this](auto y) { multiply(1, a_, x, 0, y); });
    add_writing("spmv_transposed", n, [=, this](auto y) {
      multiply(1, a_, x, 0, y, {.operation = Operation::transpose});
    });
    add_writing("spmm", 4 * n, [=, this](auto y) {
      multiply(1, a_, DenseView<const T>(n, 4, x_.slice(0, 4 * n)), 0, DenseView<T>(n, 4, y));
    });
    add("spgemm", [this] { return multiply(a_, thin_); });
  }

  void add_file_operations() {
    add("read_mtx", [] { return read_matrix_market<T, Index>("a.mtx"); });
    add("read_npz", [] { return read("a.npz"); });
    add("read_deflated", [] { return read("deflated.npz"); });
    add("read_npy", [] { return read_npy<T>("x.npy"); });
    for (const std::string ending : {"mtx", "npz"}) {
      all_["write_" + ending] = [=, this](bool saves) {
        write_matrix("written." + ending, a_);
        if (saves) save(read(("written." + ending).c_str()));
      };
    }
  }

  Array<T> x_ = read_npy<T>("x.npy");
  Array<T> y_ = read_npy<T>("y.npy");
  Array<T> out_ = x_.clone();
  Array<Real> keys_ = read_npy<Real>("keys.npy");
  Array<Index> order_ = read_npy<Index>("order.npy");
  Array<Index> rows_ = read_npy<Index>("rows.npy");
  Array<Index> cols_ = read_npy<Index>("cols.npy");
  Array<T> values_ = read_npy<T>("values.npy");
  Matrix a_ = read("a.npz");
  Matrix b_ = read("b.npz");
  Matrix thin_ = read("thin.npz");
  Assembly<Index> assembly_{a_.rows(), a_.cols(), rows_, cols_};
  Matrix assembled_ = assembly_.matrix(values_);
  std::map<std::string, std::function<void(bool)>> all_;
};

}  // namespace

int main(int count, char** arguments) try {
  const std::map<std::string, void (*)()> types{
      {"double", [] { Operations<double, std::int32_t>().serve(); }},
      {"float", [] { Operations<float, std::int32_t>().serve(); }},
      {"complex", [] { Operations<std::complex<double>, std::int32_t>().serve(); }},
      {"wide", [] { Operations<double, std::int64_t>().serve(); }}};
  if (count != 3) throw std::invalid_argument("usage: weft_benchmark_operations FOLDER TYPE");
  std::filesystem::current_path(arguments[1]);
  types.at(arguments[2])();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
