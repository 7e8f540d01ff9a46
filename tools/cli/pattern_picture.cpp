#include "pattern_picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <vector>

#include "png.hpp"
#include "weft/error.hpp"

namespace weft::cli {
namespace {

/// Square blocks of the matrix. Shade 0 is for an empty block alone, `darkest` for the fullest.
struct ShadedCells {
  ShadedCells(const PatternView& pattern, std::int64_t most_cells, std::int64_t darkest) {
    const auto& [rows, cols, offsets, columns] = pattern;
    const std::int64_t step = (std::max(rows, cols) - 1) / most_cells + 1;
    height = std::max<std::int64_t>(rows - 1, 0) / step + 1;
    width = std::max<std::int64_t>(cols - 1, 0) / step + 1;
    shades.resize(height * width);
    for (std::int64_t row = 0; row < rows; ++row) {
      for (auto k = offsets[row]; k < offsets[row + 1]; ++k) {
        ++shades[row / step * width + columns[k] / step];
      }
    }
    const std::int64_t fullest = std::max<std::int64_t>(std::ranges::max(shades), 1);
    for (std::int64_t& count : shades) count = (count * darkest + fullest - 1) / fullest;
  }

  [[nodiscard]] std::int64_t at(std::int64_t y, std::int64_t x) const {
    return shades[y * width + x];
  }

  std::int64_t height;
  std::int64_t width;
  std::vector<std::int64_t> shades;
};

// The paper, the shades, and last the frame. One entry in a block must still show.
constexpr std::uint32_t pattern_colours[] = {0xffffff, 0x86b6e2, 0x629dd4, 0x4283c2,
                                             0x2868aa, 0x154c8a, 0x08305f, 0x909090};
constexpr std::int64_t frame_colour = std::size(pattern_colours) - 1;

ShadedCells image_cells(const PatternView& pattern) { return {pattern, 256, frame_colour - 1}; }

std::int64_t pixels_a_cell(const ShadedCells& cells) {
  return 1024 / std::max(cells.height, cells.width);
}

std::string png_picture(const PatternView& pattern) {
  const ShadedCells cells = image_cells(pattern);
  const std::int64_t scale = pixels_a_cell(cells);
  const std::int64_t width = cells.width * scale + 2;
  std::string pixels(width * (cells.height * scale + 2), frame_colour);
  for (std::int64_t y = 0; y < cells.height * scale; ++y) {
    for (std::int64_t x = 0; x < cells.width * scale; ++x) {
      pixels[(y + 1) * width + x + 1] = static_cast<char>(cells.at(y / scale, x / scale));
    }
  }
  return encode_png(pixels, width, pattern_colours);
}

// Each shade is one path, of a stroke through each of its cells.
std::string svg_picture(const PatternView& pattern) {
  const ShadedCells cells = image_cells(pattern);
  const std::int64_t scale = pixels_a_cell(cells);
  const auto size = [&](std::int64_t margin) {
    return fmt::format("width='{}' height='{}'", cells.width * scale + margin,
                       cells.height * scale + margin);
  };
  std::vector<std::string> paths(frame_colour);
  for (std::int64_t y = 0; y < cells.height; ++y) {
    for (std::int64_t x = 0; x < cells.width; ++x) {
      paths[cells.at(y, x)] += fmt::format("M{} {}.5h1", x, y);
    }
  }
  std::string svg = fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' {}>\n"
      "<rect x='.5' y='.5' {} fill='#{:06x}' stroke='#{:06x}'/>\n"
      "<g transform='translate(1 1) scale({})' shape-rendering='crispEdges'>\n",
      size(2), size(1), pattern_colours[0], pattern_colours[frame_colour], scale);
  for (std::int64_t shade = 1; shade < frame_colour; ++shade) {
    if (paths[shade].empty()) continue;
    svg += fmt::format("<path stroke='#{:06x}' d='{}'/>\n", pattern_colours[shade], paths[shade]);
  }
  return svg + "</g>\n</svg>\n";
}

}  // namespace

std::string text_picture(const PatternView& pattern) {
  if (pattern.columns.empty()) return {};
  constexpr std::string_view marks = " .:+#";
  const ShadedCells cells(pattern, 24, marks.size() - 1);
  // Two characters make a cell about square.
  const std::string edge = '+' + std::string(2 * cells.width, '-') + "+\n";
  std::string text = edge;
  for (std::int64_t y = 0; y < cells.height; ++y) {
    text += '|';
    for (std::int64_t x = 0; x < cells.width; ++x) text.append(2, marks[cells.at(y, x)]);
    text += "|\n";
  }
  return text + edge;
}

ImageFormat image_format_of(const std::string& path) {
  std::string name = path;
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (name.ends_with(".png")) return png_picture;
  if (name.ends_with(".svg")) return svg_picture;
  throw Error(ErrorCode::invalid_argument, path + ": an image's name must end in .png or .svg");
}

}  // namespace weft::cli
