#include "scheduler/queue/state/jobs/job_definition.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "core/encoding.hpp"

namespace blomers::queue {
namespace {

/// FNV-1a. Two kinds with one digest would only blur a coarse plan.
class KindDigest {
 public:
  KindDigest& add(std::int64_t number) {
    for (int shift = 0; shift < 64; shift += 8) mix(static_cast<unsigned char>(number >> shift));
    return *this;
  }

  KindDigest& add(std::string_view text, bool with_digits = true) {
    for (const unsigned char byte : text) {
      if (with_digits || byte < '0' || byte > '9') mix(byte);
    }
    mix(0);
    return *this;
  }

  std::uint64_t value() const { return value_; }

 private:
  void mix(unsigned char byte) { value_ = (value_ ^ byte) * 0x100000001b3; }

  std::uint64_t value_ = 0xcbf29ce484222325;
};

std::uint64_t demand_kind_of(const model::Job& job, const model::Task& task, Seconds estimate) {
  KindDigest digest;
  digest.add(job.user).add(task.nodes).add(task.cores).add(task.memory.count).add(task.disk.count);
  digest.add(std::ilogb(estimate.count() + 1));
  for (const model::Requirement& need : task.needs) {
    digest.add(static_cast<int>(need.kind)).add(need.versions).add(need.amount);
    digest.add(need.gpu.memory.count).add(need.gpu.shared ? 1 : 0);
    for (const std::string& name : need.names) digest.add(name);
    for (const std::string& name : need.gpu.models) digest.add(name);
  }
  return digest.value();
}

std::uint64_t command_kind_of(const model::Job& job, const model::Task& task) {
  constexpr std::size_t telling = 1000;
  KindDigest digest;
  digest.add(job.user).add(task.cores).add(task.estimate_given ? 1 : 0);
  digest.add(std::llround(task.execution.time_limit.value_or(Seconds{0}).count()));
  digest.add(utf8_prefix(task.command, telling), false);
  return digest.add(utf8_prefix(task.execution.script, telling), false).value();
}

/// Lifts the lists out while the rest is copied.
model::Task copy_without_lists(model::Task& task) {
  auto sweep = std::exchange(task.sweep, {});
  auto input_sizes = std::exchange(task.input_sizes, {});
  auto indices = std::exchange(task.indices, {});
  model::Task copy = task;
  task.sweep = std::move(sweep);
  task.input_sizes = std::move(input_sizes);
  task.indices = std::move(indices);
  return copy;
}

}  // namespace

JobDefinition::JobDefinition(model::Job job) : job_(std::move(job)), facts_(job_.tasks.size()) {
  for (std::size_t position = 0; position < facts_.size(); ++position) {
    model::Task& task = job_.tasks[position];
    if (facts_.size() > 1) positions_[task.name] = position;
    TaskFacts& facts = facts_[position] = {copy_count_, model::copy_count(task)};
    facts.demand_kind = demand_kind_of(job_, task, copy_estimate(position));
    facts.command_kind = command_kind_of(job_, task);
    copy_count_ += facts.copies;
    has_commands_ |= !task.command.empty();
    if (facts.copies > 1 && (!task.sweep.empty() || !task.input_sizes.empty() || !task.indices.empty()))
      without_lists_.emplace(position, copy_without_lists(task));
  }
  for (std::size_t position = 0; position < facts_.size(); ++position) {
    for (const model::Dependency& before : job_.tasks[position].after)
      facts_[position_of(before.task).value()].successors.push_back(position);
  }
  order_by_chains();
}

void JobDefinition::order_by_chains() {
  const std::vector<int> topological = model::precedence_order(job_);
  order_.assign(topological.begin(), topological.end());
  std::vector<Seconds> chains(facts_.size());
  for (const std::size_t position : std::views::reverse(order_)) {
    Seconds& chain = chains[position];
    for (const std::size_t successor : facts_[position].successors)
      chain = std::max(chain, chains[successor]);
    chain += copy_estimate(position);
  }
  std::ranges::stable_sort(order_, std::greater{}, [&](std::size_t position) { return chains[position]; });
  for (std::size_t place = 0; place < order_.size(); ++place) facts_[order_[place]].place_in_order = place;
}

const model::Task& JobDefinition::without_lists(std::size_t position) const {
  const auto found = without_lists_.find(position);
  return found != without_lists_.end() ? found->second : job_.tasks[position];
}

Seconds JobDefinition::copy_estimate(std::size_t position) const {
  const model::Task& task = job_.tasks[position];
  return task.division ? task.estimate / facts_[position].copies + task.division->overhead : task.estimate;
}

std::optional<std::size_t> JobDefinition::position_of(std::string_view name) const {
  name = model::base_name(name);
  if (facts_.size() == 1)
    return job_.tasks.front().name == name ? std::optional<std::size_t>(0) : std::nullopt;
  const auto found = positions_.find(name);
  return found != positions_.end() ? std::optional(found->second) : std::nullopt;
}

std::size_t JobDefinition::position_at(int number) const {
  const auto after = std::ranges::upper_bound(facts_, number, {}, &TaskFacts::first_number);
  return static_cast<std::size_t>(after - facts_.begin() - 1);
}

std::optional<int> JobDefinition::number_of(std::string_view copy) const {
  const std::optional<std::size_t> position = position_of(copy);
  if (!position) return std::nullopt;
  const TaskFacts& facts = facts_[*position];
  const int own = model::copy_named(job_.tasks[*position], copy).value_or(facts.copies);
  return own < facts.copies ? std::optional(facts.first_number + own) : std::nullopt;
}

std::string JobDefinition::name_at(int number) const {
  const std::size_t position = position_at(number);
  return model::copy_name(job_.tasks[position], number - facts_[position].first_number);
}

}  // namespace blomers::queue
