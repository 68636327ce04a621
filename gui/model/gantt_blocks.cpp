// How a Gantt chart's tasks get their colours and rows, and are merged into blocks.
#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "gui/model/format.hpp"
#include "gui/model/gantt_layout.hpp"
#include "planner/formats/plans/series.hpp"
#include "planner/model/job.hpp"

namespace blomers::gui {
namespace {

/// Workflows number their like tasks, as in "project_12", where our own files have copies.
std::string_view stem_of(std::string_view task) {
  const std::string_view name = model::base_name(task);
  return name.substr(0, name.find_last_not_of("0123456789_-#.") + 1);
}

/// The rows of nodes or of locations, each in natural order.
class NodeRows {
 public:
  NodeRows(const model::PlanRecord& plan, bool by_location) : by_location_(by_location) {
    for (const model::PlannedNode& node : plan.nodes) {
      nodes_.emplace(node.name, Entry{&node});
      has_locations_ |= node.site != plan.nodes.front().site;
    }
  }

  void note_work(const std::string& node) { nodes_[node].has_work = true; }
  int row_of(const std::string& node) const { return nodes_.at(node).row; }

  void append_to(std::vector<GanttLayout::Row>& rows) {
    const std::size_t first = rows.size();
    for (const auto& [key, name] : shown()) {
      Entry& entry = nodes_.at(name);
      const model::PlannedNode& node = entry.node != nullptr ? *entry.node : removed_;
      const QString label = !by_location_       ? to_qt(name)
                            : node.site.empty() ? "No location"
                                                : to_qt(node.site);
      if (rows.size() == first || rows.back().label != label)
        rows.push_back({.label = label, .node = by_location_ ? QString() : label});
      GanttLayout::Row& row = rows.back();
      if (node.unavailable.empty() || !by_location_) row.cores += node.cores;
      row.note = by_location_ || node.unavailable.empty() ? counted(qRound(row.cores), "core")
                                                          : to_qt(formats::why_unavailable(node));
      if (!by_location_ && has_locations_) row.location = to_qt(node.site);
      entry.row = static_cast<int>(rows.size()) - 1;
    }
  }

 private:
  struct Entry {
    const model::PlannedNode* node = nullptr;  ///< null if it has left the pool
    bool has_work = false;
    int row = 0;

    bool is_idle() const { return !has_work && node->unavailable.empty() && node->cores > 0; }
  };

  /// Many idle nodes would only push the work out of sight.
  std::multimap<std::pair<QString, QString>, std::string_view> shown() const {
    constexpr std::ptrdiff_t most_idle_nodes = 40;
    const auto idle = std::ranges::count_if(nodes_, [](const auto& each) { return each.second.is_idle(); });
    std::multimap<std::pair<QString, QString>, std::string_view> sorted;
    for (const auto& [name, entry] : nodes_) {
      const bool is_shown_idle = entry.is_idle() && (by_location_ || idle <= most_idle_nodes);
      if (!entry.has_work && !is_shown_idle) continue;
      const QString location = entry.node != nullptr ? to_qt(entry.node->site) : QString();
      sorted.insert({{natural_key(location), natural_key(to_qt(name))}, name});
    }
    return sorted;
  }

  bool by_location_;
  bool has_locations_ = false;  ///< more than one
  model::PlannedNode removed_{.cores = 0, .unavailable = "removed"};
  std::unordered_map<std::string_view, Entry> nodes_;
};

struct CoreChange {
  double time = 0;
  int block = 0;
  double cores = 0;
};

std::vector<CoreChange> changes_in(std::span<const GanttLayout::Block> blocks) {
  std::vector<CoreChange> changes;
  for (int index = 0; const GanttLayout::Block& block : blocks) {
    for (const GanttLayout::Bar& bar : block.bars) {
      changes.push_back({bar.time.from, index, bar.cores});
      changes.push_back({bar.time.to, index, -bar.cores});
    }
    ++index;
  }
  std::ranges::sort(changes, {}, &CoreChange::time);
  return changes;
}

/// A sweep line. Calls `visit` for each span in which nothing changes, with the cores of each block that has
/// any, and the changes that began it.
template <class Visit>
void sweep_changes(std::span<const CoreChange> changes, Visit visit) {
  constexpr double same_moment = 1e-3;
  std::map<int, double> held;
  for (auto next = changes.begin(); next != changes.end();) {
    const auto first = next;
    for (; next != changes.end() && next->time < first->time + same_moment; ++next)
      held[next->block] += next->cores;
    std::erase_if(held,
                  [](const auto& entry) { return entry.second < 1e-6; });  // only a rounding error is left
    if (next != changes.end()) visit(Span{first->time, next->time}, held, std::span(first, next));
  }
}

double total_of(const std::map<int, double>& held) {
  return std::transform_reduce(held.begin(), held.end(), 0.0, std::plus(),
                               [](const auto& each) { return each.second; });
}

/// Stacks a row's blocks on each other, as in a stacked area chart.
void stack_blocks(GanttLayout::Row& row, std::span<GanttLayout::Block> blocks) {
  using Held = std::map<int, double>;
  using Changes = std::span<const CoreChange>;
  const std::vector<CoreChange> changes = changes_in(blocks);
  if (row.cores == 0)
    sweep_changes(changes,
                  [&](Span, const Held& held, Changes) { row.cores = std::max(row.cores, total_of(held)); });
  sweep_changes(changes, [&](Span time, const Held& held, Changes began) {
    // A node may have offered more cores then than it does now.
    const double whole = std::max(row.cores, total_of(held));
    double above = 0;
    for (const auto& [index, cores] : held) {
      const Span share{above / whole, (above + cores) / whole};
      above += cores;
      const bool starts = std::ranges::any_of(began, [block = index](const CoreChange& change) {
        return change.block == block && change.cores > 0;
      });
      std::vector<GanttLayout::Step>& steps = blocks[index].steps;
      if (!starts && !steps.empty() && steps.back().share == share) {
        steps.back().time.to = time.to;
      } else {
        steps.push_back({time, share, starts});
      }
    }
  });
}

}  // namespace

void GanttLayout::choose_series(const QStringList& favoured) {
  std::vector<double> core_time(jobs_.size());
  for (const Bar& bar : bars_) core_time[bar.job] += bar.one_job ? bar.cores * bar.time.length() : 0;
  std::vector<int> drawn(jobs_.size());
  std::iota(drawn.begin(), drawn.end(), 0);
  std::erase_if(drawn, [&](int job) { return core_time[job] == 0; });
  if (std::ssize(drawn) > other_jobs) {
    std::ranges::stable_sort(drawn, std::greater(), [&](int job) {
      return std::tuple(favoured.contains(jobs_[job].label), jobs_[job].planned != nullptr, core_time[job]);
    });
    drawn.resize(other_jobs);
    std::ranges::sort(drawn);
  }
  for (const int job : drawn) {
    jobs_[job].series = static_cast<int>(series_.size());
    series_ << jobs_[job].label;
  }
  for (Bar& bar : bars_) {
    bar.series = bar.one_job ? jobs_[bar.job].series : other_jobs;
    has_other_jobs_ |= bar.series == other_jobs;
  }
}

void GanttLayout::assign_rows() {
  if (grouping_ == Grouping::by_job) {
    for (const Job& job : jobs_)
      rows_.push_back({job.label, job.planned != nullptr ? to_qt(job.planned->user) : QString()});
    for (Bar& bar : bars_) {
      bar.row = bar.job;
      if (bar.task != nullptr) bar.cores *= 1 + static_cast<double>(bar.task->other_nodes.size());
    }
    return;
  }
  if (!plan_->blocks.empty()) rows_.push_back({"Later work", "any node"});
  NodeRows nodes(*plan_, grouping_ == Grouping::by_location);
  for (const Bar& bar : bars_) {
    if (bar.task == nullptr) continue;
    nodes.note_work(bar.task->node);
    for (const std::string& other : bar.task->other_nodes) nodes.note_work(other);
  }
  nodes.append_to(rows_);
  std::vector<Bar> on_other_nodes;
  for (Bar& bar : bars_) {
    if (bar.task == nullptr) continue;
    bar.row = nodes.row_of(bar.task->node);
    for (const std::string& other : bar.task->other_nodes) {
      Bar& part = on_other_nodes.emplace_back(bar);
      part.row = nodes.row_of(other);
      if (part.row == bar.row) part.tasks = 0;
    }
  }
  bars_.insert(bars_.end(), on_other_nodes.begin(), on_other_nodes.end());
}

void GanttLayout::assign_kinds() {
  // More kinds than this would be stripes again, so the job's tasks are then all alike.
  constexpr std::size_t most_kinds = 12;
  std::vector<std::vector<std::string_view>> stems(jobs_.size());
  for (Bar& bar : bars_) {
    std::vector<std::string_view>& known = stems[bar.job];
    const std::string_view stem = stem_of(bar.name);
    bar.kind = static_cast<int>(std::ranges::find(known, stem) - known.begin());
    if (bar.kind == std::ssize(known) && known.size() <= most_kinds) known.push_back(stem);
  }
  for (Bar& bar : bars_) {
    const bool is_mixed = bar.series == other_jobs && grouping_ != Grouping::by_job;
    if (is_mixed || stems[bar.job].size() > most_kinds) bar.kind = 0;
  }
}

void GanttLayout::make_blocks() {
  const auto likeness = [](const Bar& bar) { return std::tuple(bar.row, bar.series, bar.state, bar.kind); };
  std::ranges::sort(bars_, {},
                    [&](const Bar& bar) { return std::tuple(likeness(bar), bar.time.from, bar.name); });
  for (Bar& bar : bars_) {
    // The pause in which one task's end is reported and the next is started does not end a block.
    const double pause = std::max(1.0, bar.time.length() / 20);
    if (blocks_.empty() || likeness(blocks_.back().first()) != likeness(bar) ||
        bar.time.from > blocks_.back().time.to + pause)
      blocks_.push_back({.bars = {&bar, 1}, .time = bar.time});
    Block& block = blocks_.back();
    block.bars = {&block.first(), &bar + 1};
    block.time.to = std::max(block.time.to, bar.time.to);
    block.tasks += bar.tasks;
    block.one_job &= bar.one_job && bar.job == block.first().job;
    block.one_task &= block.one_job && model::base_name(bar.name) == model::base_name(block.first().name);
    bar.block = static_cast<int>(blocks_.size()) - 1;
  }
  for (auto first = blocks_.begin(); first != blocks_.end();) {
    const int row = first->first().row;
    const auto end =
        std::find_if(first, blocks_.end(), [row](const Block& each) { return each.first().row != row; });
    rows_[row].blocks = std::span(first, end);
    stack_blocks(rows_[row], {first, end});
    first = end;
  }
}

}  // namespace blomers::gui
