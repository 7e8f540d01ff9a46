#pragma once

// Each mini-app as a careful person writes it for one core, with `omp simd` where that helps.

#include "models.hpp"

namespace weft::miniapps::by_hand {

using Size = std::int64_t;

template <class T>
void price_options(Size n, const T* spot, const T* strike, const T* years, T rate, T volatility,
                   T* call, T* put);
/// `pose` has four rows: the angles and the three shifts.
void dock(Size poses, const float* pose, Size ligand_atoms, const Atom* ligand, Size protein_atoms,
          const Atom* protein, float* energy);
/// `bodies` has the rows x, y, z and mass, and `pull` three rows.
void attract(Size n, const float* bodies, float* pull);
/// Lennard-Jones. Each particle has `room` places in `lists`, and uses `counts` of them.
void repel(Size n, const std::array<double, 3>* at, const int* counts, Size room, const int* lists,
           std::array<double, 3>* force);

/// Gives each particle's depth where its walk ends.
void transport(Size n, double* depth);
void escape_times(Size n, int* times);

void stream_and_collide(Size n, double omega, const int* solid, const double* f, double* next);
void shallow_water(Size n, double rate, const double* q, double* next);

void invert(Size n, const Matrix3* a, Matrix3* b);
void spectral_laplacian(Size elements, const double* d, const double* metric, const double* u,
                        double* w);
void multiply(Size n, const float* a, const float* b, float* c);

/// One step of RK4 on u, v and ten arrays of workspace. Gives the largest |u|.
double step_neurons(Size n, double dt, double* const* arrays);

}  // namespace weft::miniapps::by_hand
