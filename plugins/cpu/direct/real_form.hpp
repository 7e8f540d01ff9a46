#pragma once

#include <memory>

#include "direct/engine.hpp"

namespace weft::cpu {

/// A Hermitian matrix as a real symmetric one of twice the size, for a library that has no
/// Hermitian factors. An entry p + iq becomes the block [p -q; q p], so a vector stays as it lies
/// in memory, and each eigenvalue comes twice. It costs what complex LU would.
template <class T>
class RealForm final : public Engine<T> {
  using R = RealPart<T>;

 public:
  /// `make(lower_rows, places)` gives the real engine.
  template <class Make>
  RealForm(const Pattern& lower_rows, const std::vector<Node>& places, Make make)
      : rows_(lower_rows), given_(lower_rows.entries()) {
    Pattern doubled;
    for_real_entries([&](Node column, R /*value*/) { doubled.indices.push_back(column); },
                     [&] { doubled.end_list(); });
    std::vector<Node> doubled_places;
    for (const Node place : places)
      doubled_places.insert(doubled_places.end(), {2 * place, 2 * place + 1});
    real_ = make(doubled, std::move(doubled_places));
  }

  T* values() override { return given_.data(); }

  Pivots factor(bool may_take_static_pivots) override {
    R* next = real_->values();
    for_real_entries([&](Node /*column*/, R value) { *next++ = value; }, [] {});
    Pivots pivots = real_->factor(may_take_static_pivots);
    if (pivots.negative) *pivots.negative /= 2;
    return pivots;
  }

  void solve(T* x, Node columns, bool /*is_transposed*/) override {
    real_->solve(reinterpret_cast<R*>(x), columns, false);
  }

 private:
  template <class Visit, class EndRow>
  void for_real_entries(Visit visit, EndRow end_row) const {
    for (Node row = 0; row < rows_.size(); ++row) {
      for (const bool is_second : {false, true}) {
        for (Position k = rows_.offsets[row]; k < rows_.offsets[row + 1]; ++k) {
          const Node column = rows_.indices[k];
          const T value = column == row ? T(given_[k].real()) : given_[k];
          visit(2 * column, is_second ? value.imag() : value.real());
          if (is_second || column != row)
            visit(2 * column + 1, is_second ? value.real() : -value.imag());
        }
        end_row();
      }
    }
  }

  Pattern rows_;
  std::vector<T> given_;
  std::unique_ptr<Engine<R>> real_;
};

}  // namespace weft::cpu
