#pragma once

#include <cmumps_c.h>
#include <dmumps_c.h>
#include <smumps_c.h>
#include <zmumps_c.h>

#include <tuple>

#include "weft/backend/value_types.hpp"

namespace weft::cpu {

/// One problem in the plugin's private copy of MUMPS. That keeps state of its own even between
/// instances, so all calls in the process take turns.
template <class T>
class MumpsInstance {
 public:
  using Fields = std::tuple_element_t<
      backend::ValueTraits<T>::number,
      std::tuple<SMUMPS_STRUC_C, DMUMPS_STRUC_C, CMUMPS_STRUC_C, ZMUMPS_STRUC_C>>;
  enum Symmetry { unsymmetric = 0, definite = 1, symmetric = 2 };
  enum Job { start = -1, end = -2, analyse = 1, factor = 2, solve = 3 };

  /// It prints nothing.
  explicit MumpsInstance(Symmetry symmetry);
  MumpsInstance(const MumpsInstance&) = delete;
  MumpsInstance& operator=(const MumpsInstance&) = delete;
  ~MumpsInstance();

  /// Gives the status, which is negative for an error. Throws LibraryGone.
  int run(Job job);

  // These count from 1, as MUMPS's manual does.
  MUMPS_INT& icntl(int number) { return fields.icntl[number - 1]; }
  MUMPS_INT& keep(int number) { return fields.keep[number - 1]; }
  auto& cntl(int number) { return fields.cntl[number - 1]; }
  [[nodiscard]] MUMPS_INT info(int number) const { return fields.info[number - 1]; }
  [[nodiscard]] MUMPS_INT infog(int number) const { return fields.infog[number - 1]; }
  [[nodiscard]] double rinfog(int number) const { return fields.rinfog[number - 1]; }

  /// MUMPS has a struct of its own for a complex number.
  static auto* as_own(T* values) { return reinterpret_cast<decltype(Fields::a)>(values); }

  Fields fields{};

 private:
  bool try_to_run(Job job);
};

}  // namespace weft::cpu
