#include "bench.hpp"

#include <cmath>
#include <stdexcept>

namespace weft::benchmark {

void require(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

Comparison compare_turns(const std::function<double()>& weft, const std::function<double()>& peer) {
  weft();  // Compiling, loading and planning happen in a turn that does not count.
  peer();
  return detail::take_turns(weft, peer, Method().rounds);
}

Comparison Bench::compare_on_device(const Work& weft, const Work& peer) const {
  const auto turn = [this](const Work& work) {
    constexpr int calls = 20;
    work();  // keeps the device busy while the first timed call is queued
    const Event start = stream.record();
    for (int call = 0; call < calls; ++call) work();
    return stream.record().seconds_since(start) / calls;
  };
  return compare_turns([&] { return turn(weft); }, [&] { return turn(peer); });
}

Comparison Bench::compare_long_calls(const Work& weft, const Work& peer) const {
  constexpr double seconds_for_a_case = 4;
  constexpr int fewest_rounds = 3;
  const auto turn = [this](const Work& work) {
    return seconds_of([&] {
      work();
      stream.synchronize();
    });
  };
  turn(weft);
  const double round = turn(peer) + turn(weft);
  const int affordable = std::max(static_cast<int>(seconds_for_a_case / round), fewest_rounds);
  return detail::take_turns([&] { return turn(weft); }, [&] { return turn(peer); },
                            std::min(Method().rounds, affordable));
}

void Bench::note_bandwidth(const std::string& name, double bytes, const Comparison& times) {
  const auto rate = [&](double seconds) {
    return std::to_string(std::lround(bytes / seconds / 1e9));
  };
  notes.push_back(name + ": " + rate(times.weft_seconds) + " GB/s; the peer " +
                  rate(times.peer_seconds) + " GB/s");
}

}  // namespace weft::benchmark
