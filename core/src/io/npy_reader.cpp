// A .npy file as an Array.

#include "io/npy_array.hpp"
#include "runtime/allocation.hpp"

namespace weft::detail {

void read_npy_as(Place place, const std::string& path, NpyType type,
                 std::span<std::int64_t> extents, const std::function<Address()>& allocate) {
  const std::unique_ptr<ByteSource> file = ByteSource::open(path);
  std::string start(longest_npy_header, 0);
  start.resize(read_fully(*file, start));
  const NpyLayout layout(path, start);
  if (layout.shape.size() != extents.size()) {
    refuse_file(path, "the array has " + std::to_string(layout.shape.size()) +
                          " dimension(s), not " + std::to_string(extents.size()));
  }
  std::ranges::copy(layout.shape, extents.begin());

  const std::int64_t bytes = layout.size * layout.type.bytes;
  // A pipe has no size, so its header alone must not decide how much is allocated.
  const bool may_hold_them = bytes <= file->size_bound() && file->size_bound() < INT64_MAX;
  if (layout.is_stored_as(type) && bytes > std::ssize(start) && may_hold_them &&
      use_together(place, {}).device.is_native()) {
    const std::span elements(reinterpret_cast<char*>(written_on_host(place, allocate())), bytes);
    std::size_t count = start.copy(elements.data(), elements.size(), layout.start);
    count += read_fully(*file, elements.subspan(count));
    while (const std::size_t extra = file->read(start)) count += extra;
    return layout.require_bytes(static_cast<std::int64_t>(count));
  }
  const NpyArray array(path, SharedBytes(read_to_end(*file, std::move(start))));
  const auto upload = [&](std::string_view elements) {
    write_bytes(place, allocate(), elements.data(), std::ssize(elements));
  };
  array.is_stored_as(type) ? upload(array.elements()) : upload(array.converted(type));
}

}  // namespace weft::detail
