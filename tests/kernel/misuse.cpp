// Kernels that must not compile. misuse.sh compiles this once for each case, and looks for the text
// after the case's name in the first error. With no case chosen, the file must compile.

#include <cstdlib>
#include <vector>
#include <weft/weft.hpp>

double mutable_global = 2;
constexpr double constant = 2;

inline double not_constexpr(double x) { return x; }
constexpr auto helper(auto x) { return constant * x; }

struct Pair {
  double first, second;
  WEFT_FIELDS(first, second)
};

struct Tagged {
  double x;
  int kind, id;
  WEFT_FIELDS(x, kind)
};

struct Named {
  std::vector<double> x;
  std::string name;
  WEFT_FIELDS(x)
};

void launches(weft::Array<double>& y, const weft::Array<double>& fixed, weft::Array<Pair>& pairs) {
  using weft::parallel_for;
  using weft::parallel_reduce;
  parallel_for(
      1, [](auto i, auto x, auto out, auto p) { out[i] = helper(x[i]) + p[i].first; }, fixed, y,
      pairs);

#ifdef case_capture  // pass what it needs as arguments
  double a = y.size();
  parallel_for(1, [a](auto i, auto y) { y[i] = a; }, y);
#endif
#ifdef case_trailing_zeros_of_a_byte  // bits are counted in 32- and 64-bit integers
  weft::countr_zero(std::uint8_t{0});
#endif
#ifdef case_default_capture  // write []
  parallel_for(1, [&](auto i, auto y) { y[i] = 1; }, y);
#endif
#ifdef case_read_global  // pass a global as an argument
  parallel_for(1, [](auto i, auto y) { y[i] = mutable_global * y[i]; }, y);
#endif
#ifdef case_global_in_a_branch  // pass a global as an argument
  parallel_for(
      1,
      [](auto i, auto y) {
        weft::when(i > 0, [&] { y[i] = 1; }).otherwise([&] { y[i] = mutable_global; });
      },
      y);
#endif
#ifdef case_random_number  // call only constexpr functions
  parallel_for(1, [](auto i, auto y) { y[i] = std::rand(); }, y);
#endif
#ifdef case_plain_helper  // constexpr functions
  parallel_for(1, [](auto i, auto y) { y[i] = not_constexpr(1); }, y);
#endif
#ifdef case_throwing  // not constexpr
  parallel_for(1, [](auto i, auto y) { weft::when(y[i] < 0, [] { throw 1; }); }, y);
#endif
#ifdef case_nested_launch  // not constexpr
  parallel_for(
      1,
      [](auto i, auto y) {
        parallel_for(1, [](auto) {});
        y[i] = 1;
      },
      y);
#endif
#ifdef case_if_statement  // use weft::when
  parallel_for(
      1,
      [](auto i, auto y) {
        if (i > 0) y[i] = 1;
      },
      y);
#endif
#ifdef case_conditional_operator  // weft::select
  parallel_for(1, [](auto i, auto y) { y[i] = i > 0 ? 1.0 : 2.0; }, y);
#endif
#ifdef case_plain_for  // weft::range
  parallel_for(
      1,
      [](auto i, auto y) {
        for (int k = 0; k < i; ++k) y[i] += 1;
      },
      y);
#endif
#ifdef case_plain_sum  // declare it with weft::var
  parallel_for(
      1,
      [](auto i, auto y) {
        double sum = 0;
        sum += y[i];
        y[i] = sum;
      },
      y);
#endif
#ifdef case_plain_copy  // `auto` and weft::var
  parallel_for(
      1,
      [](auto i, auto y) {
        double v = y[i];
        y[i] = v;
      },
      y);
#endif
#ifdef case_named_partial_struct  // store with `x[i] = ...`
  parallel_for(
      1,
      [](auto i, auto p) {
        auto&& v = p[i];
        v.x = 1;
      },
      weft::zeros<Tagged>(1));
#endif
#ifdef case_returned_element  // decltype(auto)
  parallel_for(1, [](auto i, auto y) { [&] { return y[i]; }() = 1; }, y);
#endif
#ifdef case_plain_struct  // weft::make
  parallel_for(1, [](auto i, auto y, auto p) { p[i] = Pair{y[i], 0}; }, y, pairs);
#endif
#ifdef case_plain_table  // weft::lookup
  parallel_for(1, [](auto i, auto y) { y[i] = std::array{1, 2}[i]; }, y);
#endif
#ifdef case_changing_table  // not constexpr
  static double table[2];
  parallel_for(1, [](auto i, auto y) { y[i] = weft::lookup(table, i); }, y);
#endif
#ifdef case_global_in_a_long_loop  // pass a global as an argument
  parallel_for(
      1,
      [](auto i, auto y) {
        for (int k : weft::range(0, 1000000)) y[i] += k * mutable_global;
      },
      y);
#endif
#ifdef case_standard_function  // weft::sqrt for std::sqrt
  parallel_for(1, [](auto i, auto y) { y[i] = std::sqrt(y[i]) + std::pow(y[i], 2); }, y);
#endif
#ifdef case_standard_maximum  // cannot test a Weft value
  parallel_for(1, [](auto i, auto y) { y[i] = std::max(y[i], y[0]); }, y);
#endif
#ifdef case_one_index_of_two  // one index for each dimension
  parallel_for(1, [](auto i, auto y) { y[i] = 1; }, y.reshape({1, 1}));
#endif
#ifdef case_other_dimensions  // differ in their dimensions
  y = y.reshape({1, 1}) + 1;
#endif
#ifdef case_const_struct  // pass an array that is not const
  parallel_for(1, [](auto i, auto p) { p[i] = Pair{}; }, std::as_const(pairs));
#endif
#ifdef case_const_array  // pass an array that is not const
  parallel_for(1, [](auto i, auto x) { x[i] = 1; }, fixed);
#endif
#ifdef case_const_atomic  // pass an array that is not const
  parallel_for(1, [](auto i, auto x) { weft::atomic_add(x, i, 1); }, fixed);
#endif
#ifdef case_float_index  // weft::cast<std::int64_t>
  parallel_for(1, [](auto i, auto y) { y[y[i]] = 1; }, y);
#endif
#ifdef case_returned_value  // weft::select
  parallel_for(1, [](auto i, auto y) { weft::when(i > 0, [&] { return y[i]; }); }, y);
#endif
#ifdef case_eager_while  // it must be a lambda
  parallel_for(1, [](auto i, auto y) { weft::while_loop(y[i] < 1, [&] { y[i] += 1; }); }, y);
#endif
#ifdef case_view_of_a_temporary  // give the array a name first
  auto grid = weft::zeros<double>(6).reshape({2, 3});
#endif
#ifdef case_swap_with_unlisted_member  // list every member
  parallel_for(1, [](auto i, auto p) { weft::swap(p[i], p[0]); }, weft::zeros<Tagged>(1));
#endif
#ifdef case_reduction_with_unlisted_member  // list every member
  parallel_reduce(
      1, weft::plus, Tagged{}, [](auto i, auto p) { return p[i]; }, weft::zeros<Tagged>(1));
#endif
#ifdef case_round_trip_with_unlisted_member  // list every member
  Named back = weft::to_host(weft::to_device(Named{}));
#endif
#ifdef case_host_vector  // weft::to_device
  parallel_for(1, [](auto i, auto y) { y[i] = 1; }, std::vector<double>(1));
#endif
#ifdef case_missing_parameter  // one `auto` parameter for each index
  parallel_for({1, 1}, [](auto i, auto y) { y[i] = 1; }, y);
#endif
#ifdef case_narrowing_reduction  // write 0.0
  parallel_reduce(1, weft::plus, 0, [](auto i, auto y) { return y[i]; }, y);
#endif
#ifdef case_narrowing_member  // write 0.0
  parallel_reduce(
      1, weft::plus, std::tuple(0.0, 0), [](auto i, auto y) { return std::tuple(y[i], i); }, y);
#endif
#ifdef case_capturing_operator  // captures nothing
  double a = y.size();
  parallel_reduce(
      1, [a](auto p, auto q) { return p + a * q; }, 0.0, [](auto i, auto y) { return y[i]; }, y);
#endif
}
