#include "results.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace qkern::bench {
namespace {

// The chart has a background of its own, so that it is legible whether or not the page follows the viewer's theme.
constexpr const char* chart_style = R"(<style>
  text { font: 12px system-ui, 'DejaVu Sans', sans-serif; fill: #1f2328 }
  .title { font-weight: bold; font-size: 13px } .note { fill: #59636e; font-size: 11px }
  .page { fill: #ffffff; stroke: #d1d9e0 } .band { fill: #f3f5f7 } .grid { fill: #d1d9e0 } .even { fill: #59636e }
  .win { fill: #1f6feb } .loss { fill: #d9620f } .share { fill: #8793a1 }
  @media (prefers-color-scheme: dark) {
    text { fill: #e6edf3 } .note { fill: #9ea7b3 }
    .page { fill: #0d1117; stroke: #3d444d } .band { fill: #171d25 } .grid { fill: #3d444d } .even { fill: #9ea7b3 }
    .win { fill: #4493f8 } .loss { fill: #f0883e } .share { fill: #657080 }
  }
</style>
)";

constexpr double chart_width = 880;
constexpr double rows_top = 72;
constexpr double row_height = 17;

/// Maps `low..high` onto `left..right`.
struct Axis {
  double left, right, low, high;
  [[nodiscard]] double at(double value) const { return left + (value - low) / (high - low) * (right - left); }
};

class Chart {
 public:
  explicit Chart(const std::vector<Timed>& results)
      : results_(results), rows_bottom_(rows_top + row_height * static_cast<double>(results.size())) {}

  std::string draw(const std::string& target) {
    const double height = rows_bottom_ + 30;
    svg_ << R"(<svg xmlns="http://www.w3.org/2000/svg" role="img" width=")" << chart_width << R"(" viewBox="0 0 )"
         << chart_width << ' ' << height << "\">\n<title>qkern's speed beside other libraries and memcpy</title>\n"
         << chart_style;
    box("page", 0.5, 0.5, chart_width - 1, height - 1);
    for (std::size_t row = 0; row < results_.size(); ++row) {
      if (row % 2 == 0) box("band", 8, top_of(row), chart_width - 16, row_height);
      text("", 14, baseline_of(row), results_[row].workload->name);
    }
    draw_rivals();
    draw_memcpy();
    text("note", 14, height - 11, "One thread, on qkern's " + target + " target. Longer bars to the right are better.");
    svg_ << "</svg>\n";
    return svg_.str();
  }

 private:
  /// On a logarithmic axis, so that a loss by half is as long as a win by two.
  void draw_rivals() {
    Axis axis{210, 470, -1, 2};
    for (const Timed& result : results_) {
      const double speedup = result.speedup_over(result.fastest_rival());
      if (speedup == 0) continue;
      axis.low = std::min(axis.low, std::floor(std::log2(speedup)));
      axis.high = std::max(axis.high, std::ceil(std::log2(speedup)));
    }
    text("title", axis.left, 26, "Speed beside the fastest peer library");
    text("note", axis.left, 43, "Blue: qkern is faster. Orange: it is slower.");
    for (auto power = static_cast<int>(axis.low); power <= axis.high; ++power) {
      const std::string factor = std::to_string(1 << std::abs(power));
      tick(axis.at(power), power < 0 ? "1/" + factor : factor + "×", power == 0);
    }
    for (std::size_t row = 0; row < results_.size(); ++row) {
      const std::string rival = results_[row].fastest_rival();
      if (rival.empty()) {
        text("note", axis.right + 62, baseline_of(row), "no peer");
        continue;
      }
      const double speedup = results_[row].speedup_over(rival);
      bar(speedup >= 1 ? "win" : "loss", row, axis.at(0), axis.at(std::log2(speedup)));
      text("", axis.right + 56, baseline_of(row), figure(speedup) + "×", "end");
      text("note", axis.right + 62, baseline_of(row), rival);
    }
  }

  void draw_memcpy() {
    Axis axis{620, 790, 0, 1};
    for (const Timed& result : results_) axis.high = std::max(axis.high, result.speedup_over("memcpy"));
    text("title", axis.left, 26, "Speed beside memcpy");
    text("note", axis.left, 43, "Of the same bytes, read plus written.");
    tick(axis.at(0), "0", false);
    tick(axis.at(0.5), "0.5", false);
    tick(axis.at(1), "1×", true);
    for (std::size_t row = 0; row < results_.size(); ++row) {
      bar("share", row, axis.at(0), axis.at(results_[row].speedup_over("memcpy")));
      text("", chart_width - 14, baseline_of(row), fixed(results_[row].gigabytes_per_second(), 1) + " GB/s", "end");
    }
  }

  static double top_of(std::size_t row) { return rows_top + row_height * static_cast<double>(row); }
  static double baseline_of(std::size_t row) { return top_of(row) + 12.5; }

  void tick(double x, const std::string& label, bool is_even) {
    box(is_even ? "even" : "grid", x - 0.5, rows_top, 1, rows_bottom_ - rows_top);
    text("note", x, rows_top - 6, label, "middle");
  }
  void bar(const char* kind, std::size_t row, double from, double to) {
    box(kind, std::min(from, to), top_of(row) + 3, std::abs(to - from), row_height - 6);
  }
  void box(const char* kind, double x, double y, double width, double height) {
    svg_ << "<rect class=\"" << kind << "\" x=\"" << fixed(x, 1) << "\" y=\"" << y << "\" width=\"" << fixed(width, 1)
         << "\" height=\"" << height << "\"/>\n";
  }
  void text(const char* kind, double x, double y, const std::string& words, const char* anchor = "start") {
    svg_ << "<text class=\"" << kind << "\" x=\"" << fixed(x, 1) << "\" y=\"" << y << "\" text-anchor=\"" << anchor
         << "\">";
    for (const char letter : words) svg_ << (letter == '<' ? "&lt;" : letter == '&' ? "&amp;" : std::string(1, letter));
    svg_ << "</text>\n";
  }

  const std::vector<Timed>& results_;
  double rows_bottom_;
  std::ostringstream svg_;
};

}  // namespace

std::string chart(const std::vector<Timed>& results, const std::string& target) { return Chart(results).draw(target); }

}  // namespace qkern::bench
