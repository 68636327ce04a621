#include "gui/model/gantt_layout.hpp"

#include <algorithm>
#include <unordered_map>

#include "gui/model/format.hpp"
#include "planner/formats/plans/lane_packer.hpp"
#include "planner/formats/plans/series.hpp"
#include "planner/model/job.hpp"

namespace blomers::gui {
namespace {

constexpr double row_padding = 3;

auto nodes_by_location(const model::PlanRecord& plan) {
  std::multimap<std::pair<QString, QString>, const model::PlannedNode*> sorted;
  for (const model::PlannedNode& node : plan.nodes) {
    if (node.unavailable != model::monitored)
      sorted.insert({{natural_key(to_qt(node.site)), natural_key(to_qt(node.name))}, &node});
  }
  return sorted;
}

}  // namespace

GanttLayout::GanttLayout(SharedPlan plan, SharedPast past, Grouping grouping)
    : plan_(std::move(plan)), past_(std::move(past)), grouping_(grouping) {
  label_jobs();
  make_bars();
  assign_lanes();
  find_arrows();
}

void GanttLayout::label_jobs() {
  // An older scheduler's plan has no IDs, so its jobs are joined to their ended tasks by name.
  if (!plan_->jobs.empty() && std::ranges::all_of(plan_->jobs, [](const auto& job) { return job.id == 0; }))
    return;
  labels_ = model::labels_of(*plan_);
  for (const EndedTask& ended : past_ ? std::span(*past_) : std::span<const EndedTask>())
    labels_.add(ended.task.job_key());
}

QString GanttLayout::label_of(const model::JobKey& job) const {
  return to_qt(labels_.of(job));
}

void GanttLayout::make_bars() {
  std::unordered_map<std::string, int> jobs;
  std::unordered_map<std::string_view, int> nodes;
  const auto job_index = [&](const model::JobKey& job, const std::string& note) {
    const std::string name = labels_.of(job);
    const auto [entry, is_new] = jobs.emplace(name, static_cast<int>(job_names_.size()));
    if (is_new) job_names_ << to_qt(name);
    if (is_new && grouping_ == Grouping::by_job) rows_.push_back({to_qt(name), to_qt(note)});
    return entry->second;
  };
  for (const model::PlannedJob& job : plan_->jobs) job_index(job.key(), job.user);
  const auto node_row = [&](const std::string& name, const std::string& note) {
    const auto [entry, is_new] = nodes.emplace(name, static_cast<int>(rows_.size()));
    if (is_new) rows_.push_back({to_qt(name), to_qt(note)});
    return entry->second;
  };
  if (grouping_ == Grouping::by_node) {
    for (const auto& [key, node] : nodes_by_location(*plan_))
      node_row(node->name, node->unavailable.empty() ? node->site : formats::why_unavailable(*node));
  }
  const auto add_bars = [&](const model::PlacedTask& task, const EndedTask* ended, Span time) {
    const int job = job_index(task.job_key(), {});
    bars_.push_back({&task, ended, job, time, grouping_ == Grouping::by_job ? job : node_row(task.node, {})});
    if (grouping_ == Grouping::by_job) return;
    for (const std::string& node : task.other_nodes)
      bars_.push_back({&task, ended, job, time, node_row(node, {})});
  };
  for (const model::PlacedTask& task : plan_->placements)
    add_bars(task, nullptr, {absolute(task.start), absolute(task.end)});
  for (const EndedTask& ended : past_ ? std::span(*past_) : std::span<const EndedTask>())
    add_bars(ended.task, &ended, {ended.task.start, ended.task.end});
  std::ranges::stable_sort(bars_, {}, [](const Bar& bar) { return std::pair(bar.row, bar.time.from); });
}

void GanttLayout::assign_lanes() {
  for (int index = 0; const Bar& bar : bars_) {
    if (rows_[bar.row].bar_count++ == 0) rows_[bar.row].first_bar = index;
    ++index;
  }
  for (Row& row : rows_) {
    formats::LanePacker packer(1e-3);
    for (Bar& bar : std::span(bars_).subspan(row.first_bar, row.bar_count)) {
      bar.lane = static_cast<int>(packer.take(bar.time.from, bar.time.to, 1).front().first);
      row.lanes = std::max(row.lanes, bar.lane + 1);
    }
  }
}

void GanttLayout::find_arrows() {
  for (const Bar& bar : bars_) {
    if (bar.ended != nullptr) continue;
    Stage& stage = stages_[{bar.job, model::base_name(bar.task->task)}];
    if (stage.first == nullptr || bar.time.from < stage.first->time.from) stage.first = &bar;
    if (stage.last == nullptr || bar.time.to > stage.last->time.to) stage.last = &bar;
  }
  for (int job = 0; job < std::ssize(plan_->jobs); ++job) {
    for (const model::Precedence& precedence : plan_->jobs[job].precedence) {
      const auto to = stages_.find({job, precedence.task});
      if (to == stages_.end()) continue;
      for (const std::string& name : precedence.after) {
        if (const auto from = stages_.find({job, name}); from != stages_.end())
          arrows_.push_back({from->second.last, to->second.first});
      }
    }
  }
}

void GanttLayout::fit(double room, double line) {
  constexpr double thinnest_lane = 4;
  const double tallest_row = line * 20;
  const auto lay_out = [&](double lane) {
    double top = 0;
    for (Row& row : rows_) {
      row.top = top;
      row.height = std::clamp(row.lanes * lane, line + 2, tallest_row) + 2 * row_padding;
      top += row.height;
    }
    return top;
  };
  double lane = line + 10;
  while (lay_out(lane) > room && lane > thinnest_lane) --lane;
}

std::span<const GanttLayout::Bar> GanttLayout::bars(const Row& row) const {
  return std::span(bars_).subspan(row.first_bar, row.bar_count);
}

Span GanttLayout::extent_of(const Bar& bar) const {
  const Row& row = rows_[bar.row];
  const double lane = (row.height - 2 * row_padding) / row.lanes;
  const double top = row.top + row_padding + bar.lane * lane;
  return {top, top + lane};
}

double GanttLayout::lateness_of(const Bar& bar) const {
  if (bar.job >= std::ssize(plan_->jobs) || !plan_->jobs[bar.job].deadline) return 0;
  return std::max(0.0, bar.time.to - absolute(*plan_->jobs[bar.job].deadline));
}

Span GanttLayout::time() const {
  constexpr double least_past = 600;
  Span all{absolute(0), absolute(plan_->makespan)};
  double recent = absolute(-std::max(plan_->makespan, least_past));
  if (plan_->placements.empty() && past_ && !past_->empty()) {
    all = {past_->front().task.start, past_->front().task.end};
    recent = all.from - least_past;
  }
  for (const Bar& bar : bars_) {
    if (bar.time.to >= recent)
      all = {std::min(all.from, std::max(bar.time.from, recent)), std::max(all.to, bar.time.to)};
  }
  return all;
}

std::optional<Span> GanttLayout::time_of(const QString& label) const {
  const qsizetype job = job_names_.indexOf(label);
  std::optional<Span> all;
  for (const Bar& bar : bars_) {
    if (bar.job != job) continue;
    all = all ? Span{std::min(all->from, bar.time.from), std::max(all->to, bar.time.to)} : bar.time;
  }
  return all;
}

const GanttLayout::Bar* GanttLayout::bar_at(double time, double y, double slack) const {
  const auto below = std::ranges::upper_bound(rows_, y, {}, &Row::top);
  if (below == rows_.begin()) return nullptr;
  const Bar* near = nullptr;
  for (const Bar& bar : bars(*(below - 1))) {
    if (!extent_of(bar).contains(y)) continue;
    if (bar.time.contains(time)) return &bar;
    if (Span{bar.time.from - slack, bar.time.to + slack}.contains(time)) near = &bar;
  }
  return near;
}

const GanttLayout::Bar* GanttLayout::find(const QString& label, std::string_view task) const {
  const qsizetype job = job_names_.indexOf(label);
  const Bar* found = nullptr;
  for (const Bar& bar : bars_) {
    if (bar.task->task == task && bar.job == job && (found == nullptr || bar.time.from > found->time.from))
      found = &bar;
  }
  return found;
}

const GanttLayout::Bar* GanttLayout::neighbour(const Bar* from, int bars_right, int rows_down) const {
  if (from == nullptr) return bars_.empty() ? nullptr : bars_.data();
  if (rows_down == 0)
    return &bars_[std::clamp<std::ptrdiff_t>(from - bars_.data() + bars_right, 0, std::ssize(bars_) - 1)];
  for (int row = from->row + rows_down; row >= 0 && row < std::ssize(rows_); row += rows_down) {
    const std::span<const Bar> there = bars(rows_[row]);
    if (there.empty()) continue;
    return &*std::ranges::min_element(
        there, {}, [&](const Bar& bar) { return std::abs(bar.time.from - from->time.from); });
  }
  return from;
}

std::vector<const GanttLayout::Bar*> GanttLayout::predecessors_of(const Bar& bar) const {
  if (bar.ended != nullptr) return {};
  const Bar* const first = stages_.at({bar.job, model::base_name(bar.task->task)}).first;
  std::vector<const Bar*> predecessors;
  for (const Arrow& arrow : arrows_) {
    if (arrow.to == first) predecessors.push_back(arrow.from);
  }
  return predecessors;
}

QHash<QString, int> job_colours(const QStringList& jobs, const QHash<QString, int>& before, int colours) {
  QHash<QString, int> given;
  std::vector<int> uses(colours);
  for (const QString& job : jobs) {
    if (const auto kept = before.find(job); kept != before.end()) ++uses[given[job] = *kept];
  }
  for (const QString& job : jobs) {
    if (given.contains(job)) continue;
    const auto least = std::ranges::min_element(uses);
    ++*least;
    given.insert(job, static_cast<int>(least - uses.begin()));
  }
  return given;
}

}  // namespace blomers::gui
