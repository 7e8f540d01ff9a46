// Only the top separators come from METIS. They hold nearly all the operations that it can save,
// while each further level would take as long as the first.

#include "direct/dissection.hpp"

#ifdef WEFT_WITH_METIS

#include <metis.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "blas/blas.hpp"
#include "thread_pool.hpp"
#include "weft/sdk/export.hpp"

namespace weft::cpu {
namespace {

// Minimum degree does as well on a part with fewer rows.
constexpr idx_t fewest_dissected_rows = 200;

struct Metis {
  explicit Metis(const PrivateLibraries& libraries) : shim(*libraries.shim()) {
    const PrivateLibrary library = libraries.load("libmetis.so.5");
    set_defaults = library.require<decltype(METIS_SetDefaultOptions)>("METIS_SetDefaultOptions");
    separate =
        library.require<decltype(METIS_ComputeVertexSeparator)>("METIS_ComputeVertexSeparator");
  }

  const weft_shim_table& shim;
  decltype(&METIS_SetDefaultOptions) set_defaults;
  decltype(&METIS_ComputeVertexSeparator) separate;
};

const Metis* metis_beside(const BlasInUse& blas) {
  if (blas.get() == nullptr || blas.get()->libraries().shim() == nullptr) return nullptr;
  static const Metis* const metis = [&]() -> const Metis* {
    try {
      return new Metis(blas.get()->libraries());
    } catch (const Error& error) {
      sdk::log(WEFT_LOG_INFO, std::string("factorisations go without METIS: ") + error.what());
      return nullptr;
    }
  }();
  return metis;
}

enum Side : idx_t { left_side, right_side, separator_side };

/// A subgraph in METIS's form.
struct Part {
  /// Of the vertices that are on one side. `neighbours_of` gives a range for each vertex.
  template <class Neighbours>
  Part(std::span<const idx_t> sides, Side side, std::span<const Node> names, const Graph& graph,
       Neighbours neighbours_of) {
    std::vector<idx_t> numbers(sides.size());
    for (std::size_t v = 0; v < sides.size(); ++v) {
      numbers[v] = static_cast<idx_t>(vertices.size());
      if (sides[v] != side) continue;
      vertices.push_back(names[v]);
      weights.push_back(graph.weights[names[v]]);
    }
    for (Node v = 0; v < std::ssize(sides); ++v) {
      if (sides[v] != side) continue;
      for (const auto other : neighbours_of(v)) {
        if (other != v && sides[other] == side) neighbours.push_back(numbers[other]);
      }
      offsets.push_back(static_cast<idx_t>(neighbours.size()));
    }
  }
  Part() = default;

  [[nodiscard]] bool is_worth_cutting() const {
    return !neighbours.empty() &&
           std::accumulate(weights.begin(), weights.end(), idx_t{0}) >= fewest_dissected_rows;
  }

  [[nodiscard]] Part half(std::span<const idx_t> sides, Side side, const Graph& graph) const {
    return {sides, side, vertices, graph, [&](Node v) {
              return std::span(neighbours).subspan(offsets[v], offsets[v + 1] - offsets[v]);
            }};
  }

  std::vector<Node> vertices;  ///< In the whole graph.
  std::vector<idx_t> weights;
  std::vector<idx_t> offsets{0};
  std::vector<idx_t> neighbours;
};

// METIS fails only where memory runs out.
std::vector<idx_t> find_sides(const Metis& metis, Part& part) {
  std::array<idx_t, METIS_NOPTIONS> options{};
  metis.set_defaults(options.data());
  // More passes of refinement take a third longer, and gain next to nothing.
  options[METIS_OPTION_NITER] = 1;
  std::vector<idx_t> sides(part.vertices.size());
  auto count = static_cast<idx_t>(sides.size());
  idx_t separator_weight = 0;
  int status = METIS_ERROR;
  auto separate = [&] {
    status = metis.separate(&count, part.offsets.data(), part.neighbours.data(),
                            part.weights.data(), options.data(), &separator_weight, sides.data());
  };
  metis.shim.run([](void* work) { (*static_cast<decltype(separate)*>(work))(); }, &separate);
  if (status != METIS_OK) throw std::bad_alloc();
  return sides;
}

// A dense row would tie all parts together, and a vertex without neighbours upset their balance.
std::vector<idx_t> first_sides(const Graph& graph) {
  std::vector<idx_t> sides(graph.size(), left_side);
  for (Node v = 0; v < graph.size(); ++v) {
    if (graph.neighbours[v].size() == 1) sides[v] = right_side;
    if (graph.neighbours.is_dense(v)) sides[v] = separator_side;
  }
  return sides;
}

}  // namespace

bool has_metis() { return metis_beside(BlasInUse()) != nullptr; }

bool dissect(const Graph& graph, int levels, std::vector<Node>& order) {
  const BlasInUse blas;
  const Metis* const metis = metis_beside(blas);
  if (metis == nullptr) return false;

  // 0 within the last parts, and highest in the first separator.
  std::vector<int> heights(graph.size());
  const auto raise_separator = [&](std::span<const idx_t> sides, std::span<const Node> names,
                                   int height) {
    for (std::size_t v = 0; v < sides.size(); ++v) {
      if (sides[v] == separator_side) heights[names[v]] = height;
    }
  };
  std::vector<Node> all(graph.size());
  std::iota(all.begin(), all.end(), 0);
  const std::vector<idx_t> kept = first_sides(graph);
  raise_separator(kept, all, levels + 1);
  std::vector<Part> parts;
  parts.emplace_back(kept, left_side, all, graph, [&](Node v) { return graph.neighbours[v]; });

  for (int height = levels; height > 0; --height) {
    std::erase_if(parts, [](const Part& part) { return !part.is_worth_cutting(); });
    std::vector<Part> halves(2 * parts.size());
    std::atomic<bool> lacks_memory = false;
    const auto cut = [&](std::int64_t k) {
      Part part = std::move(parts[k]);
      const std::vector<idx_t> sides = find_sides(*metis, part);
      raise_separator(sides, part.vertices, height);
      if (height == 1) return;
      halves[2 * k] = part.half(sides, left_side, graph);
      halves[2 * k + 1] = part.half(sides, right_side, graph);
    };
    parallel_ranges(std::ssize(parts), 1, [&](std::int64_t begin, std::int64_t end) {
      try {
        for (std::int64_t k = begin; k < end; ++k) cut(k);
      } catch (const std::bad_alloc&) {
        lacks_memory = true;
      }
    });
    if (lacks_memory) throw std::bad_alloc();
    parts = std::move(halves);
  }
  const std::vector<Node> places = inverse_permutation(order);
  std::ranges::sort(order, {}, [&](Node v) { return std::pair(heights[v], places[v]); });
  return true;
}

}  // namespace weft::cpu

#else

bool weft::cpu::has_metis() { return false; }

bool weft::cpu::dissect(const Graph& /*graph*/, int /*levels*/, std::vector<Node>& /*order*/) {
  return false;
}

#endif
