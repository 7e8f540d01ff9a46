#include "history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "json.hpp"
#include "output.hpp"

namespace weft::cli {
namespace {

// In pixels, of a picture of 800 by 500.
constexpr double plot_left = 80;
constexpr double plot_right = 740;
constexpr double plot_top = 70;
constexpr double plot_bottom = 440;

// Okabe and Ito's colours, which stay apart for colour-blind readers.
constexpr const char* curve_colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                         "#e69f00", "#56b4e9", "#000000"};

// Keeps the end of a long text, where a path has its file's name.
std::string xml_text(std::string text, std::size_t longest) {
  if (text.size() > longest) {
    std::size_t cut = text.size() - longest;
    while (cut < text.size() && (text[cut] & 0xC0) == 0x80) ++cut;
    text = "..." + text.substr(cut);
  }
  std::string escaped;
  for (const char c : valid_utf8(printable(text))) {
    if (c == '<' || c == '>' || c == '&') {
      escaped += fmt::format("&#{};", int{c});
    } else {
      escaped += c;
    }
  }
  return escaped;
}

std::string svg_point(double x, double y) { return fmt::format("{:.1f},{:.1f} ", x, y); }

std::string svg_label(double x, double y, const std::string& attributes, const std::string& xml) {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", x, y, attributes, xml);
}

std::string svg_line(const std::string& points, const std::string& attributes) {
  return fmt::format("<polyline points='{}' fill='none' {}/>\n", points, attributes);
}

/// 1, 2 or 5 times a power of ten, so that at most 10 such steps cover the span.
std::int64_t tick_step(std::int64_t span) {
  for (std::int64_t power = 1;; power *= 10) {
    for (const int factor : {1, 2, 5}) {
      if (span <= factor * power * 10) return factor * power;
    }
  }
}

class Axes {
 public:
  Axes(const History& history, double rtol) {
    const auto include = [&](double residual) {
      if (!(residual > 0) || std::isinf(residual)) return;
      lowest_ = std::min(lowest_, static_cast<int>(std::ceil(std::log10(residual))) - 1);
      highest_ = std::max(highest_, static_cast<int>(std::ceil(std::log10(residual))));
    };
    include(rtol);
    for (const auto& curve : history) {
      for (const HistoryPoint& point : curve) {
        include(point.residual);
        last_ = std::max(last_, point.iteration);
      }
    }
  }

  [[nodiscard]] double x(std::int64_t iteration) const {
    return std::lerp(plot_left, plot_right,
                     static_cast<double>(iteration) / static_cast<double>(last_));
  }

  /// Zero lies on the bottom edge, and what is not finite on the top one.
  [[nodiscard]] double y(double residual) const {
    return std::isnan(residual) ? plot_top : y_of_exponent(std::log10(residual));
  }

  [[nodiscard]] std::string svg() const {
    const std::string faint = "stroke='#ddd'";
    std::string text;
    for (std::int64_t tick = 0; tick <= last_; tick += tick_step(last_)) {
      text += svg_line(svg_point(x(tick), plot_top) + svg_point(x(tick), plot_bottom), faint) +
              svg_label(x(tick), plot_bottom + 18, "text-anchor='middle'", std::to_string(tick));
    }
    for (int exponent = lowest_; exponent <= highest_; ++exponent) {
      if (exponent % tick_step(highest_ - lowest_) != 0) continue;
      const double height = y_of_exponent(exponent);
      text += svg_line(svg_point(plot_left, height) + svg_point(plot_right, height), faint) +
              svg_label(plot_left - 8, height + 4, "text-anchor='end'",
                        exponent == 0 ? "1" : fmt::format("1e{}", exponent));
    }
    return text +
           svg_line(svg_point(plot_left, plot_top) + svg_point(plot_left, plot_bottom) +
                        svg_point(plot_right, plot_bottom),
                    "stroke='#444'") +
           svg_label((plot_left + plot_right) / 2, plot_bottom + 42, "text-anchor='middle'",
                     "Iteration") +
           svg_label(-(plot_top + plot_bottom) / 2, 22,
                     "text-anchor='middle' transform='rotate(-90)'", "Relative residual");
  }

 private:
  [[nodiscard]] double y_of_exponent(double exponent) const {
    return std::lerp(plot_bottom, plot_top,
                     std::clamp((exponent - lowest_) / (highest_ - lowest_), 0.0, 1.0));
  }

  std::int64_t last_ = 1;
  int lowest_ = -1;
  int highest_ = 0;
};

// Of the points within one pixel's width, only the highest and the lowest can be seen.
std::string curve_svg(const std::vector<HistoryPoint>& curve, const Axes& axes,
                      const std::string& colour) {
  if (curve.empty()) return {};
  const auto pixel = [&](const HistoryPoint& point) {
    return std::lround(axes.x(point.iteration));
  };
  const auto height = [&](const HistoryPoint& point) { return axes.y(point.residual); };
  const auto place = [&](const HistoryPoint& point) {
    return svg_point(axes.x(point.iteration), height(point));
  };
  std::string points;
  for (auto first = curve.begin(); first != curve.end();) {
    const auto last =
        std::find_if(first, curve.end(), [&](auto& p) { return pixel(p) != pixel(*first); });
    const auto [high, low] = std::ranges::minmax_element(first, last, {}, height);
    points += place(*std::min(high, low));
    if (high != low) points += place(*std::max(high, low));
    first = last;
  }
  return svg_line(points + place(curve.back()),
                  "stroke='" + colour + "' stroke-width='1.5' stroke-linejoin='round'") +
         fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='3' fill='{}'/>\n",
                     axes.x(curve.back().iteration), height(curve.back()), colour);
}

}  // namespace

std::string history_csv(const History& history) {
  std::string text = "iteration,relative_residual,right_hand_side\n";
  for (std::size_t column = 0; column < history.size(); ++column) {
    for (const auto& [iteration, residual] : history[column]) {
      text += fmt::format("{},{:.16e},{}\n", iteration, residual, column + 1);
    }
  }
  return text;
}

std::string history_plot(const History& history, double rtol, const std::string& title,
                         const std::string& subtitle) {
  const Axes axes(history, rtol);
  std::string svg =
      "<svg xmlns='http://www.w3.org/2000/svg' width='800' height='500' viewBox='0 0 800 500' "
      "font-family='sans-serif' font-size='13'>\n<rect width='800' height='500' fill='#fff'/>\n" +
      svg_label(plot_left, 28, "font-size='16' font-weight='bold'", xml_text(title, 64)) +
      svg_label(plot_left, 50, "fill='#555'", xml_text(subtitle, 96)) + axes.svg() +
      svg_line(svg_point(plot_left, axes.y(rtol)) + svg_point(plot_right, axes.y(rtol)),
               "stroke='#444' stroke-dasharray='6 4'") +
      svg_label(plot_left + 6, axes.y(rtol) - 6, "fill='#555'", fmt::format("rtol {:g}", rtol));
  constexpr std::size_t colours = std::size(curve_colours);
  for (std::size_t column = 0; column < history.size(); ++column) {
    const std::string colour = curve_colours[column % colours];
    svg += curve_svg(history[column], axes, colour);
    // Beyond that a colour no longer tells the curves apart.
    if (history.size() == 1 || history.size() > colours) continue;
    svg += svg_label(plot_right + 14, plot_top + 10 + 18 * static_cast<double>(column),
                     "font-weight='bold' fill='" + colour + "'", fmt::format("b{}", column + 1));
  }
  return svg + "</svg>\n";
}

}  // namespace weft::cli
