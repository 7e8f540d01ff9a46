#pragma once

// Small vectors and matrices, of plain numbers on the host and of Weft values in a kernel. Both are
// elements of arrays, arguments and values of reductions.

#include <algorithm>

#include "weft/kernel/complex.hpp"

namespace weft {

template <class T, int N>
struct Vec {
  /// The index is a plain number.
  constexpr T& operator[](int k) { return elements[k]; }
  constexpr const T& operator[](int k) const { return elements[k]; }
  [[nodiscard]] static constexpr int size() { return N; }

  std::array<T, N> elements;
  WEFT_FIELDS(elements)
};

template <class T, class... Rest>
Vec(T, Rest...) -> Vec<T, 1 + sizeof...(Rest)>;

/// Stored row by row.
template <class T, int Rows, int Cols>
struct Mat {
  constexpr T& operator()(int row, int col) { return elements[row * Cols + col]; }
  constexpr const T& operator()(int row, int col) const { return elements[row * Cols + col]; }

  [[nodiscard]] static constexpr Mat identity() {
    Mat unit{};
    for (int k = 0; k < std::min(Rows, Cols); ++k) unit(k, k) = 1;
    return unit;
  }

  std::array<T, std::size_t{Rows} * Cols> elements;
  WEFT_FIELDS(elements)
};

namespace detail {

template <class X>
struct SmallTrait {};
template <class T, int N>
struct SmallTrait<Vec<T, N>> {
  template <class U>
  using With = Vec<U, N>;
};
template <class T, int Rows, int Cols>
struct SmallTrait<Mat<T, Rows, Cols>> {
  template <class U>
  using With = Mat<U, Rows, Cols>;
};

/// The Vec or Mat of X's shape with elements U.
template <class X, class U>
using Shaped = typename SmallTrait<X>::template With<U>;

template <class X>
concept Small = requires { typename Shaped<X, int>; };
template <class A, class B>
concept OfOneShape = std::is_same_v<Shaped<A, int>, Shaped<B, int>>;

/// The Vec or Mat of X's shape whose k-th element is `element(k)`.
template <class X, class Element>
constexpr auto tabulate(const Element& element) {
  constexpr int count = std::tuple_size_v<decltype(Shaped<X, int>::elements)>;
  return [&]<int... k>(std::integer_sequence<int, k...>) {
    return Shaped<X, decltype(element(0))>{element(k)...};
  }(std::make_integer_sequence<int, count>());
}

template <int count, class Term>
constexpr auto sum_of(const Term& term) {
  if constexpr (count == 1) {
    return term(0);
  } else {
    const auto before = sum_of<count - 1>(term);
    return before + term(count - 1);
  }
}

}  // namespace detail

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators and concepts.
#define WEFT_SMALL(symbol, Right, right)                                             \
  template <detail::Small A, Right B>                                                \
  constexpr auto operator symbol(A a, B b) {                                         \
    return detail::tabulate<A>([&](int k) { return a.elements[k] symbol right; });   \
  }                                                                                  \
  template <detail::Small A, Right B>                                                \
  constexpr A& operator symbol##=(A & a, B b) {                                      \
    for (int k = 0; k < std::ssize(a.elements); ++k) a.elements[k] symbol## = right; \
    return a;                                                                        \
  }
WEFT_SMALL(+, detail::OfOneShape<A>, b.elements[k])
WEFT_SMALL(-, detail::OfOneShape<A>, b.elements[k])
WEFT_SMALL(*, detail::Number, b)
WEFT_SMALL(/, detail::Number, b)
#undef WEFT_SMALL
// NOLINTEND(bugprone-macro-parentheses)

template <detail::Number A, detail::Small B>
constexpr auto operator*(A a, B b) {
  return b * a;
}

template <detail::Small A>
constexpr auto operator-(A a) {
  return detail::tabulate<A>([&](int k) { return -a.elements[k]; });
}

/// Conjugates `a`.
template <class A, class B, int N>
constexpr auto dot(Vec<A, N> a, Vec<B, N> b) {
  return detail::sum_of<N>([&](int k) { return weft::conj(a[k]) * b[k]; });
}

/// The length.
template <class T, int N>
constexpr auto norm(Vec<T, N> v) {
  return weft::sqrt(detail::sum_of<N>([&](int k) { return weft::norm(v[k]); }));
}

template <class A, class B>
constexpr auto cross(Vec<A, 3> a, Vec<B, 3> b) {
  return Vec{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// a bᵀ.
template <class A, class B, int M, int N>
constexpr auto outer(Vec<A, M> a, Vec<B, N> b) {
  return detail::tabulate<Mat<A, M, N>>([&](int k) { return a[k / N] * b[k % N]; });
}

template <class T, int M, int N>
constexpr auto transpose(Mat<T, M, N> a) {
  return detail::tabulate<Mat<T, N, M>>([&](int k) { return a(k % M, k / M); });
}

template <class A, class B, int M, int N>
constexpr auto operator*(Mat<A, M, N> a, Vec<B, N> x) {
  return detail::tabulate<Vec<A, M>>(
      [&](int row) { return detail::sum_of<N>([&](int k) { return a(row, k) * x[k]; }); });
}

template <class A, class B, int M, int K, int N>
constexpr auto operator*(Mat<A, M, K> a, Mat<B, K, N> b) {
  return detail::tabulate<Mat<A, M, N>>(
      [&](int e) { return detail::sum_of<K>([&](int k) { return a(e / N, k) * b(k, e % N); }); });
}

namespace detail {

template <class T, int N>
constexpr T cofactor(const Mat<T, N, N>& a, int row, int col) {
  const auto at = [&](int down, int right) { return a((row + down) % N, (col + right) % N); };
  if constexpr (N == 3) return at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1);
  if constexpr (N == 2) return row == col ? at(1, 1) : -at(1, 1);
  return 1;
}

/// Gauss and Jordan's elimination with partial pivoting: the inverse, and the determinant.
template <class T, int N>
constexpr std::pair<Mat<T, N, N>, T> eliminate(Mat<T, N, N> a) {
  static_assert(!Integer<T>, "Weft: above 3 rows, this needs a matrix of float or double");
  auto inverse = Mat<T, N, N>::identity();
  T determinant = 1;
  for (int p = 0; p < N; ++p) {
    for (int row = p + 1; row < N; ++row) {
      const auto is_larger = weft::abs(a(row, p)) > weft::abs(a(p, p));
      determinant = weft::select(is_larger, -determinant, determinant);
      for (Mat<T, N, N>* m : {&a, &inverse}) {
        for (int col = 0; col < N; ++col) {
          const T upper = (*m)(p, col);
          (*m)(p, col) = weft::select(is_larger, (*m)(row, col), upper);
          (*m)(row, col) = weft::select(is_larger, upper, (*m)(row, col));
        }
      }
    }
    const T pivot = a(p, p);
    determinant = weft::select(determinant == T(0), determinant, determinant * pivot);
    for (int col = 0; col < N; ++col) a(p, col) /= pivot, inverse(p, col) /= pivot;
    for (int row = 0; row < N; ++row) {
      const T factor = a(row, p);
      for (int col = 0; col < N && row != p; ++col) {
        a(row, col) -= factor * a(p, col);
        inverse(row, col) -= factor * inverse(p, col);
      }
    }
  }
  return {inverse, determinant};
}

}  // namespace detail

template <class T, int N>
constexpr T determinant(Mat<T, N, N> a) {
  if constexpr (N <= 3) {
    return detail::sum_of<N>([&](int k) { return a(0, k) * detail::cofactor(a, 0, k); });
  } else {
    return detail::eliminate(a).second;
  }
}

/// By cofactors up to 3 rows, and above by elimination. That of a singular matrix is not finite.
template <class T, int N>
constexpr Mat<T, N, N> inverse(Mat<T, N, N> a) {
  static_assert(!detail::Integer<T>, "Weft: an inverse needs a matrix of float or double");
  if constexpr (N <= 3) {
    const T scale = T(1) / weft::determinant(a);
    return detail::tabulate<Mat<T, N, N>>(
        [&](int k) { return scale * detail::cofactor(a, k % N, k / N); });
  } else {
    return detail::eliminate(a).first;
  }
}

}  // namespace weft
