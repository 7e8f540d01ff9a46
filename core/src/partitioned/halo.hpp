#pragma once

#include <functional>

#include "partitioned/blocks.hpp"
#include "partitioned/parcels.hpp"
#include "weft/parallel/algorithm.hpp"
#include "weft/parallel/array.hpp"

namespace weft::detail {

/// Which elements of a list each rank sends, and how many it gets.
struct Route {
  Communicator communicator;
  std::vector<std::int32_t> sources;  ///< Of the elements that are sent, in the legs' order.
  Legs sends;
  Legs receives;
};

/// Collective: the route that brings this rank the elements with these ascending numbers.
Route route_to(const Blocks& owners, const std::vector<std::int64_t>& numbers);

/// Moves elements of whole 32-bit words along a route, between two buffers on a device. It works
/// on the device's default stream. Each start is collective.
class Halo {
 public:
  Halo(const Route& route, Device device, std::int64_t element_bytes);

  /// Packs the sources of a list, and sends them off.
  void start(const Region& list);
  /// The same, where `pack` puts element `sources[k]` at place k of `packed`. Work that `meanwhile`
  /// queues runs while the messages travel. It must not be collective.
  void start(
      const std::function<void(View<const std::int32_t> sources, const Region& packed)>& pack,
      const std::function<void()>& meanwhile = {});
  /// Sends what the caller has put into `received` the other way, into `packed`.
  void start_back();
  /// Work that is queued from now on sees what has arrived. Without a start it does nothing.
  void finish();

  [[nodiscard]] std::int64_t element_bytes() const { return element_bytes_; }
  [[nodiscard]] Region packed() const;
  [[nodiscard]] Region received() const;

 private:
  struct Buffers;

  void send(int from, const std::function<void()>& meanwhile = {});

  Communicator communicator_;
  std::int64_t element_bytes_;
  Array<std::int32_t> sources_;
  std::shared_ptr<Buffers> buffers_;  // The transport holds them too, in case an error unwinds.
  std::int64_t exchange_ = 0;
  int arriving_ = 0;
};

template <class T>
View<T> elements_of(const Region& region) {
  return view_at<T>(region.address, region.size);
}

/// to[k] = from[indices[k]], for elements of whole 32-bit words.
void gather_words(const Region& from, View<const std::int32_t> indices, const Region& to);

}  // namespace weft::detail
