#include "cli/output/gantt.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <set>
#include <unordered_map>

#include "cli/output/table.hpp"
#include "core/encoding.hpp"
#include "core/text.hpp"
#include "planner/formats/plans/series.hpp"
#include "planner/formats/plans/ticks.hpp"
#include "planner/model/job.hpp"

namespace blomers::cli {
namespace {

// Longer lists are cut: --json and the exports have everything.
constexpr std::size_t most_chart_rows = 40;
constexpr std::size_t most_listed_rows = 26;

std::string time_text(double seconds) {
  return format_duration(Seconds{seconds});
}

std::string left_out(std::size_t count, std::size_t shown, std::string_view noun) {
  return count > shown ? fmt::format("... and {}\n", counted(count - shown, fmt::format("more {}", noun)))
                       : "";
}

class TerminalGantt {
 public:
  TerminalGantt(const model::PlanRecord& plan, GanttStyle style)
      : plan_(plan),
        style_(style),
        series_(plan),
        span_(std::max(plan.makespan, 0.001)),
        tasks_by_node_(formats::placements_by_node(plan)),
        cores_in_set_(plan.node_sets.size()) {
    for (std::size_t set = 0; set < plan.node_sets.size(); ++set) {
      for (const std::string& node : plan.node_sets[set]) {
        sets_by_node_[node].insert(set);
        tasks_by_node_[node];
      }
    }
    for (const model::PlannedNode& node : plan.nodes) {
      for (const std::size_t set : sets_by_node_[node.name]) cores_in_set_[set] += node.cores;
    }
  }

  std::string draw() {
    std::string text = summary();
    if (has_work()) text += "\n" + chart();
    if (series_.by_task && has_work()) text += "\n" + task_table();
    if (!plan_.jobs.empty()) text += "\n" + job_table();
    if (!plan_.unplaced.empty()) text += "\n" + unplaced();
    return text;
  }

 private:
  /// By cell and series: cores, times the part of the cell for which they are held.
  using Use = std::vector<std::map<std::size_t, double>>;

  bool has_work() const { return !plan_.placements.empty() || !plan_.blocks.empty(); }

  std::string summary() const {
    if (!has_work()) return plan_.unplaced.empty() ? "Nothing is planned.\n" : "No task could be placed.\n";
    std::size_t far_off = 0;
    for (const model::PlannedBlock& block : plan_.blocks) far_off += static_cast<std::size_t>(block.tasks);
    std::string text =
        fmt::format("{} on {}; makespan {}", counted(plan_.placements.size() + far_off, "task"),
                    counted(tasks_by_node_.size(), "node"), time_text(plan_.makespan));
    if (plan_.lower_bound >= plan_.makespan) {
      text += ", the best possible";
    } else if (plan_.lower_bound > 0) {
      text += fmt::format(", {:.1f}% above the lower bound of {}",
                          100 * (plan_.makespan / plan_.lower_bound - 1), time_text(plan_.lower_bound));
    }
    if (far_off > 0)
      text += fmt::format("\nThe first {} have their places; the rest are planned coarsely.",
                          plan_.placements.size());
    return fmt::format("{}\nTimes count from {}; the last task ends at {}.\n", text,
                       format_local_time(plan_.origin),
                       format_local_time(plan_.origin + Seconds{plan_.makespan}));
  }

  static char letter(std::size_t series, bool strong = true) {
    if (series >= most_listed_rows) return strong ? '#' : '+';
    return static_cast<char>((strong ? 'A' : 'a') + series);
  }

  std::string chart() {
    std::vector<const model::PlannedNode*> rows;
    for (const model::PlannedNode& node : plan_.nodes) {
      const bool shown_idle = plan_.nodes.size() <= most_chart_rows && node.unavailable != model::monitored;
      if (shown_idle || tasks_by_node_.contains(node.name)) rows.push_back(&node);
    }
    rows.resize(std::min(rows.size(), most_chart_rows));
    std::size_t margin = 0;
    for (const model::PlannedNode* const node : rows)
      margin = std::max(margin, display_width(short_name(node->name)));
    cells_ = std::max(20, style_.columns - static_cast<int>(margin) - 8);

    std::string text;
    for (const model::PlannedNode* const node : rows) {
      const std::string name = short_name(node->name);
      text += fmt::format("{}{} |{}\n", name, std::string(margin - display_width(name), ' '), row(*node));
    }
    return text + axis(margin) + left_out(plan_.nodes.size(), rows.size(), "node") +
           "A capital letter: at least half of the node's cores are in use.\n";
  }

  static std::string short_name(const std::string& name) {
    constexpr std::size_t longest = 24;
    const std::string shown = printable(name);
    return shown.size() <= longest ? shown : std::string(utf8_prefix(shown, longest - 3)) + "...";
  }

  void add_use(Use& use, std::size_t series, double start, double end, double cores) const {
    const double from = std::clamp(start / span_, 0.0, 1.0) * cells_;
    const double to = std::clamp(end / span_, 0.0, 1.0) * cells_;
    for (int cell = static_cast<int>(from); cell < to; ++cell)
      use[cell][series] += cores * (std::min<double>(to, cell + 1) - std::max<double>(from, cell));
  }

  /// Each cell shows the series that uses most of the node in its slice of time.
  std::string row(const model::PlannedNode& node) const {
    const auto tasks = tasks_by_node_.find(node.name);
    if (tasks == tasks_by_node_.end() && !node.unavailable.empty()) {
      return fmt::format("{:<{}}|", " " + short_name(formats::why_unavailable(node)), cells_);
    }
    Use use(cells_);
    for (std::size_t at = 0; tasks != tasks_by_node_.end() && at < tasks->second.size(); ++at) {
      const model::PlacedTask& placed = plan_.placements[tasks->second[at]];
      add_use(use, series_.of_placement[tasks->second[at]], placed.start, placed.end, placed.cores);
    }
    for (std::size_t at = 0; at < plan_.blocks.size(); ++at) {
      const model::PlannedBlock& block = plan_.blocks[at];
      if (!sets_by_node_.at(node.name).contains(block.node_set)) continue;
      add_use(use, series_.of_block[at], block.start, block.end,
              block.cores * node.cores / std::max(1.0, cores_in_set_[block.node_set]));
    }
    std::string text;
    double total = 0;
    for (const std::map<std::size_t, double>& cell : use) {
      double cores = 0;
      for (const auto& part : cell) cores += part.second;
      total += cores;
      const auto most = std::ranges::max_element(cell, {}, [](const auto& part) { return part.second; });
      text += cores < 1e-9 ? "." : coloured(most->first, 2 * cores >= node.cores - 1e-9);
    }
    return fmt::format("{}| {:3.0f}%", text, 100 * total / cells_ / std::max(1, node.cores));
  }

  std::string coloured(std::size_t series, bool strong) const {
    constexpr std::array colours{75, 215, 114, 211, 141, 185, 80, 174, 111, 150, 218, 180};
    if (!style_.colour) return {letter(series, strong)};
    return fmt::format("\x1b[{};5;{}m{}\x1b[0m", strong ? "30;48" : "38", colours[series % colours.size()],
                       letter(series, strong));
  }

  std::string axis(std::size_t margin) const {
    const double step = formats::axis_step(span_, cells_ / 10);
    std::string line(cells_ + 2, '-');
    std::string labels;
    for (int mark = 0; mark * step <= span_; ++mark) {
      const auto at = static_cast<std::size_t>(mark * step / span_ * cells_ + (mark > 0 ? 1 : 0));
      const std::string label = time_text(mark * step);
      line[at] = '+';
      if (at < labels.size() || at + label.size() > line.size() + 5) continue;
      labels.resize(at, ' ');
      labels += label + " ";
    }
    return fmt::format("{0} {1}\n{0} {2}\n", std::string(margin, ' '), line, trim(labels));
  }

  std::string task_table() const {
    struct Extent {
      std::size_t copies = 0;
      const model::PlacedTask* first = nullptr;
      double start = model::never;
      double end = 0;
    };
    std::vector<Extent> extents(series_.names.size());
    for (std::size_t index = 0; index < plan_.placements.size(); ++index) {
      const model::PlacedTask& placed = plan_.placements[index];
      Extent& extent = extents[series_.of_placement[index]];
      ++extent.copies;
      if (!extent.first || placed.start < extent.first->start) extent.first = &placed;
      extent.end = std::max(extent.end, placed.end);
    }
    for (std::size_t index = 0; index < plan_.blocks.size(); ++index) {
      Extent& extent = extents[series_.of_block[index]];
      extent.copies += static_cast<std::size_t>(plan_.blocks[index].tasks);
      extent.start = std::min(extent.start, plan_.blocks[index].start);
      extent.end = std::max(extent.end, plan_.blocks[index].end);
    }
    Table table({"", "TASK", ">COPIES", ">START", ">END", "NODE"});
    for (std::size_t index = 0; index < std::min(extents.size(), most_listed_rows); ++index) {
      const model::PlacedTask first =
          extents[index].first ? *extents[index].first : model::PlacedTask{.start = extents[index].start};
      std::vector<std::string> nodes{first.node};
      nodes.insert(nodes.end(), first.other_nodes.begin(), first.other_nodes.end());
      table.add({{letter(index)},
                 series_.names[index],
                 std::to_string(extents[index].copies),
                 first.running ? "running" : time_text(first.start),
                 time_text(extents[index].end),
                 extents[index].copies == 1 ? model::some_names(nodes, nodes.size()) : ""});
    }
    return table.to_string() + left_out(extents.size(), most_listed_rows, "task");
  }

  /// Past the last letter, only late jobs and those with unplaced tasks are listed.
  std::string job_table() const {
    const auto optional_time = [](std::optional<double> time) { return time ? time_text(*time) : "-"; };
    Table table({"", "JOB", ">START", ">END", ">DEADLINE", ""});
    std::size_t shown = 0;
    for (std::size_t index = 0; index < plan_.jobs.size() && shown < 2 * most_listed_rows; ++index) {
      const model::PlannedJob& job = plan_.jobs[index];
      std::string problem = job.lateness > 0 ? time_text(job.lateness) + " late" : "";
      if (job.unplaced > 0)
        problem += fmt::format("{}{} unplaced", problem.empty() ? "" : ", ", counted(job.unplaced, "task"));
      if (index >= most_listed_rows && problem.empty()) continue;
      table.add({{series_.by_task ? ' ' : letter(index)},
                 job.name,
                 job.start && *job.start < 0 ? "running" : optional_time(job.start),
                 optional_time(job.end),
                 optional_time(job.deadline),
                 problem});
      ++shown;
    }
    return table.to_string() +
           left_out(plan_.jobs.size() + static_cast<std::size_t>(plan_.more_jobs), shown, "job");
  }

  /// Copies with the same reasons are listed once.
  std::string unplaced() const {
    std::string text = "Unplaced:\n";
    auto first = plan_.unplaced.begin();
    for (std::size_t shown = 0; first != plan_.unplaced.end() && shown < most_listed_rows; ++shown) {
      const auto last = std::find_if(first, plan_.unplaced.end(), [&](const model::UnplacedTask& other) {
        return other.job != first->job || model::base_name(other.task) != model::base_name(first->task) ||
               other.reasons != first->reasons;
      });
      text += fmt::format("  {} / {}{}\n", printable(first->job), printable(first->task),
                          last - first > 1 ? fmt::format(" and {} more like it", last - first - 1) : "");
      for (const model::Reason& reason : first->reasons)
        text += fmt::format("    - {}\n", model::describe(reason));
      first = last;
    }
    return text + left_out(plan_.unplaced_count(), first - plan_.unplaced.begin(), "task");
  }

  const model::PlanRecord& plan_;
  GanttStyle style_;
  formats::Series series_;
  double span_;
  int cells_ = 0;
  std::unordered_map<std::string_view, std::vector<std::size_t>> tasks_by_node_;
  std::unordered_map<std::string_view, std::set<std::size_t>> sets_by_node_;
  std::vector<double> cores_in_set_;
};

}  // namespace

GanttStyle terminal_style() {
  GanttStyle style;
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) style.columns = size.ws_col;
  const auto setting = [](const char* name) {
    return std::string_view(std::getenv(name) ? std::getenv(name) : "");
  };
  style.colour = isatty(STDOUT_FILENO) != 0 && setting("NO_COLOR").empty() && setting("TERM") != "dumb";
  return style;
}

std::string draw_plan(const model::PlanRecord& plan, GanttStyle style) {
  return TerminalGantt(plan, style).draw();
}

}  // namespace blomers::cli
