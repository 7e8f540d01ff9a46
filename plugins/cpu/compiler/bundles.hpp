#pragma once

// Where each item reads or writes several neighbouring numbers, as the members of a struct, one
// wide access and some shuffles take the place of a gather or a scatter for each.

#include "compiler/shapes.hpp"

namespace weft::cpu::spmd {

inline constexpr std::int64_t max_bundle_bytes = 256;

/// Loads that are all done at the first, or stores that are all done at the last.
struct Bundle {
  struct Member {
    Id access;
    int place;  ///< In numbers of the accessed size, from the lowest address.
  };

  [[nodiscard]] int span() const { return members.back().place + 1; }

  std::vector<Member> members;  ///< By place.
  Member leader;                ///< The one at which all are done.
};

struct Bundles {
  static constexpr int none = -1;

  std::vector<Bundle> all;
  std::vector<int> number;  ///< For each instruction.
};

/// The type that a load, a store or an atomic operation moves.
ir::Type accessed_type(const Program& program, Id access);

/// How far apart neighbouring items' addresses are, where the index is linear.
std::int64_t stride_in_bytes(const Program& program, const Shapes& shapes, Id access);

/// Whether the items of a row read one number, or numbers that follow each other up or down.
bool is_regular(const Program& program, const Shapes& shapes, Id access);

/// Whether they may well follow each other, which is worth a test at run time.
bool is_likely_contiguous(const Program& program, const Shapes& shapes, Id access);

/// Whether the terms of a row's atomic additions can be added up, and then added at once.
bool is_summed_first(const Program& program, const Shapes& shapes, Id access);

Bundles find_bundles(const Program& program, const Shapes& shapes, Region region);

}  // namespace weft::cpu::spmd
