// Draws a plan as an SVG Gantt chart.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <unordered_map>

#include "core/encoding.hpp"
#include "core/text.hpp"
#include "core/xml/xml.hpp"
#include "planner/formats/plans/lane_packer.hpp"
#include "planner/formats/plans/plan_exports.hpp"
#include "planner/formats/plans/series.hpp"
#include "planner/formats/plans/ticks.hpp"

namespace blomers::formats {
namespace {

class SvgChart {
 public:
  explicit SvgChart(const model::PlanRecord& plan)
      : plan_(plan),
        series_(plan),
        span_(std::max(plan.makespan, 0.001)),
        tasks_by_node_(placements_by_node(plan)) {}

  std::string draw() && {
    add_element(svg_, "rect", {{"width", "100%"}, {"height", "100%"}, {"fill", "#fff"}});
    draw_heading();
    for (const model::PlannedNode& node : plan_.nodes) draw_node(node);
    draw_axis();
    draw_legend();
    add_attribute(svg_, "height", fmt::format("{:.0f}", y_ + 10));
    add_attribute(svg_, "viewBox", fmt::format("0 0 {} {:.0f}", width, y_ + 10));
    return dump_xml(document_);
  }

 private:
  static constexpr double width = 1200;
  static constexpr double left = 150;
  static constexpr double right = width - 40;
  static constexpr double top = 70;

  static std::string pixels(double length) { return fmt::format("{:.2f}", length); }

  pugi::xml_node add_at(const char* name, double x, double y, std::initializer_list<XmlAttribute> style,
                        std::string_view text = {}) {
    const pugi::xml_node element = add_element(svg_, name, style, text);
    add_attribute(element, "x", pixels(x));
    add_attribute(element, "y", pixels(y));
    return element;
  }

  std::string vertical_line(double x, double from) const {
    return fmt::format("M{:.1f} {}V{:.1f}", x, from, y_);
  }

  static std::string label(std::string_view name, std::size_t bytes) {
    const std::string shown = printable(name);
    return shown.size() <= bytes ? shown : std::string(utf8_prefix(shown, bytes - 1)) + "…";
  }

  /// The golden angle keeps neighbours apart in hue, however many there are.
  static std::string colour(std::size_t series) {
    const double hue = std::fmod(210 + 137.508 * static_cast<double>(series), 360) / 30;
    const auto channel = [&](double shift) {
      const double phase = std::fmod(shift + hue, 12);
      return std::lround(255 * ((series % 2 == 0 ? 0.66 : 0.74) -
                                0.17 * std::clamp(std::min(phase - 3, 9 - phase), -1.0, 1.0)));
    };
    return fmt::format("#{:02x}{:02x}{:02x}", channel(0), channel(8), channel(4));
  }

  double x_of(double time) const { return left + (right - left) * std::clamp(time / span_, 0.0, 1.0); }

  void draw_heading() {
    const auto late_jobs =
        std::ranges::count_if(plan_.jobs, [](const auto& job) { return job.lateness > 0; });
    add_at(
        "text", left, 26, {{"font-size", 17}, {"font-weight", "bold"}},
        fmt::format("Tasks: {}, makespan: {}, lower bound: {}", plan_.placements.size(),
                    format_duration(Seconds{plan_.makespan}), format_duration(Seconds{plan_.lower_bound})));
    add_at("text", left, 46, {{"fill", "#555"}},
           fmt::format("From {}; algorithm {}; policy {}; unplaced tasks: {}; late jobs: {}",
                       format_timestamp(plan_.origin), label(plan_.algorithm, 40),
                       model::policy_name(plan_.policy), plan_.unplaced.size(), late_jobs));
  }

  void draw_node(const model::PlannedNode& node) {
    const int cores = std::max(1, node.cores);
    const double height = plan_.nodes.size() > 40 ? 14 : std::clamp(18 + 4.0 * cores, 26.0, 110.0);
    add_at("rect", left, y_, {{"width", right - left}, {"height", height}, {"fill", "#f2f2f2"}});
    const pugi::xml_node name =
        add_at("text", left - 8, y_ + height / 2 + 4, {{"text-anchor", "end"}}, label(node.name, 14));
    add_element(name, "tspan", {{"dx", 4}, {"fill", "#777"}},
                node.unavailable.empty() ? fmt::format("×{}", node.cores) : label(why_unavailable(node), 8));
    std::vector<std::size_t>& tasks = tasks_by_node_[node.name];
    std::ranges::sort(tasks, {}, [&](std::size_t index) {
      return std::tuple(plan_.placements[index].start, -plan_.placements[index].end, index);
    });
    LanePacker lanes(1e-5);  // a lane is a core
    for (const std::size_t index : tasks) {
      const model::PlacedTask& placed = plan_.placements[index];
      for (const auto& [low, high] : lanes.take(placed.start, placed.end, placed.cores)) {
        const auto y_of = [&](std::int64_t core) {
          return y_ + height * std::min(1.0, static_cast<double>(core) / cores);
        };
        draw_task(index, y_of(low), y_of(high) - y_of(low));
      }
    }
    y_ += height + (height > 14 ? 6 : 2);
  }

  void draw_task(std::size_t index, double y, double height) {
    constexpr double letter_width = 6.2;
    const model::PlacedTask& placed = plan_.placements[index];
    const double x = x_of(placed.start);
    const double length = std::max(0.5, x_of(placed.end) - x);
    const pugi::xml_node bar = add_at("rect", x, y,
                                      {{"width", pixels(length)},
                                       {"height", pixels(height)},
                                       {"fill", colour(series_.of_placement[index])},
                                       {"stroke", "#fff"},
                                       {"stroke-width", std::min(length, height) > 3 ? "0.6" : "0"}});
    add_element(bar, "title", {},
                fmt::format("{} / {}: {} to {}, cores: {}", placed.job, placed.task,
                            format_duration(Seconds{placed.start}), format_duration(Seconds{placed.end}),
                            placed.cores));
    if (height < 11 || length < 6 + letter_width * static_cast<double>(printable(placed.task).size())) return;
    add_at("text", x + 3, y + height / 2 + 3.5, {{"font-size", 10}, {"pointer-events", "none"}},
           printable(placed.task));
  }

  void draw_axis() {
    const double step = axis_step(span_, 12);
    for (int mark = 0; mark * step <= span_; ++mark) {
      const double x = x_of(mark * step);
      add_element(svg_, "path",
                  {{"d", vertical_line(x, top - 4)}, {"stroke", "#000"}, {"stroke-opacity", 0.15}});
      add_at("text", x, y_ + 14, {{"text-anchor", "middle"}}, format_duration(Seconds{mark * step}));
    }
    for (const model::PlannedJob& job : plan_.jobs) {
      if (job.lateness <= 0 || !job.deadline) continue;
      const pugi::xml_node line = add_element(svg_, "path",
                                              {{"d", vertical_line(x_of(*job.deadline), top - 8)},
                                               {"stroke", "#c00"},
                                               {"stroke-dasharray", "4 3"}});
      add_element(line, "title", {}, "The missed deadline of " + job.name);
    }
    y_ += 32;
  }

  void draw_legend() {
    constexpr std::size_t columns = 7;
    constexpr std::size_t most = 4 * columns;
    const std::size_t shown = series_.names.size() > most ? most - 1 : series_.names.size();
    add_at("text", left - 8, y_ + 10, {{"text-anchor", "end"}, {"fill", "#777"}},
           series_.by_task ? "tasks" : "jobs");
    for (std::size_t index = 0; index < std::min(most, series_.names.size()); ++index) {
      if (index > 0 && index % columns == 0) y_ += 18;
      const double x = left + (right - left) / columns * static_cast<double>(index % columns);
      if (index < shown) add_at("rect", x, y_, {{"width", 12}, {"height", 12}, {"fill", colour(index)}});
      add_at("text", x + 17, y_ + 10, {},
             index < shown ? label(series_.names[index], 18)
                           : fmt::format("and {} more", series_.names.size() - shown));
    }
    y_ += 18;
  }

  const model::PlanRecord& plan_;
  Series series_;
  double span_;
  std::unordered_map<std::string_view, std::vector<std::size_t>> tasks_by_node_;
  pugi::xml_document document_;
  pugi::xml_node svg_ = add_element(document_.root(), "svg",
                                    {{"xmlns", "http://www.w3.org/2000/svg"},
                                     {"font-family", "sans-serif"},
                                     {"font-size", 12},
                                     {"fill", "#222"},
                                     {"width", width}});
  double y_ = top;
};

}  // namespace

std::string plan_svg(const model::PlanRecord& plan) {
  return SvgChart(plan).draw();
}

}  // namespace blomers::formats
