#pragma once

#include <string>
#include <weft/weft.hpp>

/// Writes values from -1 to 1 as a PPM picture: from blue through white to red.
inline void write_picture(const std::string& name, weft::View<const float, 2> values) {
  using Colour = std::array<std::uint8_t, 3>;
  const auto [height, width] = values.extents();
  auto pixels = weft::uninitialized<Colour>(values.device(), {height, width});
  weft::parallel_for(
      {height, width},
      [](auto y, auto x, auto v, auto out) {
        const auto red = weft::clamp(v(y, x), 0, 1), blue = weft::clamp(-v(y, x), 0, 1);
        out(y, x) = {255 - 230 * blue - 60 * red, 255 - 170 * blue - 230 * red,
                     255 - 70 * blue - 220 * red};
      },
      values, pixels);
  std::string file = "P6\n" + std::to_string(width) + ' ' + std::to_string(height) + "\n255\n";
  for (const Colour& pixel : weft::to_host(pixels)) file.append(pixel.begin(), pixel.end());
  weft::replace_file(name, file);
}
