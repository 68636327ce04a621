// A Gantt chart's bars, arrows and geometry. Its blocks are made in gantt_blocks.cpp.
#include "gui/model/gantt_layout.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "gui/model/format.hpp"
#include "planner/model/job.hpp"

namespace blomers::gui {
namespace {

constexpr double row_padding = 2;

std::span<const EndedTask> ended_tasks(const SharedPast& past) {
  return past ? std::span(*past) : std::span<const EndedTask>();
}

}  // namespace

Grouping usual_grouping(const model::PlanRecord& plan) {
  constexpr std::ptrdiff_t most_rows = 200;
  const auto takes_work = [](const model::PlannedNode& node) { return node.unavailable.empty(); };
  return std::ranges::count_if(plan.nodes, takes_work) > most_rows ? Grouping::by_location
                                                                   : Grouping::by_node;
}

GanttLayout::GanttLayout(SharedPlan plan, SharedPast past, Grouping grouping, const QStringList& favoured)
    : plan_(std::move(plan)), past_(std::move(past)), grouping_(grouping) {
  label_jobs();
  make_bars();
  choose_series(favoured);
  assign_rows();
  assign_kinds();
  make_blocks();
  find_arrows();
}

void GanttLayout::label_jobs() {
  // An older scheduler's plan has no IDs, so its jobs are joined to their ended tasks by name.
  if (!plan_->jobs.empty() && std::ranges::all_of(plan_->jobs, [](const auto& job) { return job.id == 0; }))
    return;
  labels_ = model::labels_of(*plan_);
  for (const EndedTask& ended : ended_tasks(past_)) labels_.add(ended.task.job_key());
}

QString GanttLayout::label_of(const model::JobKey& job) const {
  return to_qt(labels_.of(job));
}

void GanttLayout::make_bars() {
  constexpr double shortest_bar = 0.01;
  std::unordered_map<std::string, int> indexes;
  const auto job_index = [&](const model::JobKey& job, const model::PlannedJob* planned = nullptr) {
    const auto [entry, is_new] = indexes.emplace(labels_.of(job), static_cast<int>(jobs_.size()));
    if (is_new) jobs_.push_back({to_qt(entry->first), job.id, planned});
    return entry->second;
  };
  const auto add = [&](const model::PlacedTask& task, State state, double origin) {
    bars_.push_back({&task, task.task, state, job_index(task.job_key()),
                     Span{origin + task.start, origin + std::max(task.end, task.start + shortest_bar)},
                     static_cast<double>(std::max(task.cores, 1))});
  };
  for (const model::PlannedJob& job : plan_->jobs) job_index(job.key(), &job);
  for (const model::PlacedTask& task : plan_->placements)
    add(task, task.running ? State::running : State::planned, absolute(0));
  for (const model::PlannedBlock& later : plan_->blocks) {
    bars_.push_back({nullptr, later.task, State::later, job_index(later.job_key()),
                     Span{absolute(later.start), absolute(std::max(later.end, later.start + shortest_bar))},
                     std::max(later.cores, 0.01), later.tasks, later.jobs == 1});
  }
  for (const EndedTask& ended : ended_tasks(past_))
    add(ended.task, ended.failed ? State::failed : State::done, 0);
}

void GanttLayout::find_arrows() {
  for (const Bar& bar : bars_) {
    if (bar.state < State::running) continue;
    Stage& stage = stages_[{bar.job, model::base_name(bar.name)}];
    if (stage.first == nullptr || bar.time.from < stage.first->time.from) stage.first = &bar;
    if (stage.last == nullptr || bar.time.to > stage.last->time.to) stage.last = &bar;
  }
  for (int job = 0; job < std::ssize(jobs_) && jobs_[job].planned != nullptr; ++job) {
    for (const model::Precedence& precedence : jobs_[job].planned->precedence) {
      const auto to = stages_.find({job, precedence.task});
      if (to == stages_.end()) continue;
      for (const std::string& name : precedence.after) {
        if (const auto from = stages_.find({job, name}); from != stages_.end())
          arrows_.push_back({from->second.last, to->second.first});
      }
    }
  }
}

// In proportion to the cores, a node of 64 would leave no room for the others, so heights follow the root.
void GanttLayout::fit(double room, double line) {
  const bool by_location = grouping_ == Grouping::by_location;
  const double most_cores = by_location ? 256 : 64;
  // Most locations are past that limit, so they are scaled down to it together.
  double largest = most_cores;
  for (const Row& row : rows_) {
    if (by_location && !row.blocks.empty() && row.blocks.front().first().state != State::later)
      largest = std::max(largest, row.cores);
  }
  const auto lay_out = [&](double one_core) {
    double top = 0;
    for (Row& row : rows_) {
      const double cores = std::min(row.cores * most_cores / largest, most_cores);
      const double wanted = row.blocks.empty() ? 0 : one_core * std::sqrt(cores);
      row.top = top;
      row.height = std::round(std::max(wanted, line + 1)) + 2 * row_padding;
      top += row.height;
    }
    return top;
  };
  const double least = by_location ? line * 0.2 : std::clamp(room / 40, line * 0.4, line * 0.6);
  double one_core = line * 2;
  while (lay_out(one_core) > room && one_core > least) one_core -= 0.5;
}

Span GanttLayout::extent_of(const Block& block, const Step& step) const {
  const Row& row = rows_[block.first().row];
  const auto y = [&row](double share) {
    return row.top + row_padding + share * (row.height - 2 * row_padding);
  };
  return {y(step.share.from), y(step.share.to)};
}

std::optional<double> GanttLayout::deadline_of(const Block& block) const {
  const model::PlannedJob* const job = job_of(block).planned;
  if (!block.one_job || job == nullptr || !job->deadline) return std::nullopt;
  return absolute(*job->deadline);
}

Span GanttLayout::time() const {
  constexpr double least_past = 600;
  double near_end = 0;
  for (const model::PlacedTask& task : plan_->placements) near_end = std::max(near_end, task.end);
  const double ahead = near_end > 0 ? std::min(plan_->makespan, near_end * 2) : plan_->makespan;
  Span all{absolute(0), absolute(ahead)};
  double recent = absolute(-std::max(ahead, least_past));
  if (plan_->placements.empty() && past_ && !past_->empty()) {
    all = {past_->front().task.start, past_->front().task.end};
    recent = all.from - least_past;
  }
  for (const Block& block : blocks_) {
    if (block.time.to >= recent && block.first().state != State::later)
      all = {std::min(all.from, std::max(block.time.from, recent)), std::max(all.to, block.time.to)};
  }
  return all;
}

int GanttLayout::job_with(const QString& label) const {
  return static_cast<int>(std::ranges::find(jobs_, label, &Job::label) - jobs_.begin());
}

std::optional<Span> GanttLayout::time_of(const QString& label) const {
  const int job = job_with(label);
  std::optional<Span> all;
  for (const Bar& bar : bars_) {
    if (bar.job != job) continue;
    all = all ? Span{std::min(all->from, bar.time.from), std::max(all->to, bar.time.to)} : bar.time;
  }
  return all;
}

const GanttLayout::Row* GanttLayout::row_at(double y) const {
  const auto below = std::ranges::upper_bound(rows_, y, {}, &Row::top);
  return below == rows_.begin() || y > height() ? nullptr : &*(below - 1);
}

const GanttLayout::Block* GanttLayout::block_at(double time, double y, double slack) const {
  const Row* const row = row_at(y);
  const Block* hit = nullptr;
  const Block* near = nullptr;
  for (const Block& block : row != nullptr ? row->blocks : std::span<const Block>()) {
    const bool has_failed = block.first().state == State::failed;
    const double pixels = has_failed ? 5 : 2;
    for (const Step& step : block.steps) {
      const Span extent = extent_of(block, step);
      if (!Span{step.time.from - slack, step.time.to + slack}.contains(time) ||
          !Span{extent.from - pixels, extent.to + pixels}.contains(y))
        continue;
      if (has_failed) return &block;
      (step.time.contains(time) && extent.contains(y) ? hit : near) = &block;
    }
  }
  return hit != nullptr ? hit : near;
}

const GanttLayout::Bar* GanttLayout::find(const QString& label, std::string_view task) const {
  const int job = job_with(label);
  const Bar* found = nullptr;
  for (const Bar& bar : bars_) {
    if (bar.job == job && bar.name == task && (found == nullptr || bar.time.from > found->time.from))
      found = &bar;
  }
  return found;
}

const GanttLayout::Block* GanttLayout::neighbour(const Block* from, int blocks_right, int rows_down) const {
  if (from == nullptr) return blocks_.empty() ? nullptr : blocks_.data();
  if (rows_down == 0) {
    std::vector<const Block*> in_time;
    for (const Block& block : rows_[from->first().row].blocks) in_time.push_back(&block);
    std::ranges::stable_sort(in_time, {}, [](const Block* block) { return block->time.from; });
    const std::ptrdiff_t place = std::ranges::find(in_time, from) - in_time.begin();
    return in_time[std::clamp<std::ptrdiff_t>(place + blocks_right, 0, std::ssize(in_time) - 1)];
  }
  for (int row = from->first().row + rows_down; row >= 0 && row < std::ssize(rows_); row += rows_down) {
    if (rows_[row].blocks.empty()) continue;
    return &*std::ranges::min_element(rows_[row].blocks, {}, [&](const Block& block) {
      return std::abs(block.time.from - from->time.from);
    });
  }
  return from;
}

std::vector<const GanttLayout::Bar*> GanttLayout::predecessors_of(const Bar& bar) const {
  if (bar.state < State::running) return {};
  const Bar* const first = stages_.at({bar.job, model::base_name(bar.name)}).first;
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
