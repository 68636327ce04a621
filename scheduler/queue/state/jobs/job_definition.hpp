// A job as its user gave it, with the indexes that are worked out once. It never changes, so threads share
// it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "planner/model/job.hpp"

namespace blomers::queue {

/// A task has a position in the job. All the job's copies are numbered from 0, task by task, so that none
/// needs a name until it is planned.
class JobDefinition {
 public:
  struct TaskFacts {
    int first_number = 0;
    int copies = 0;
    std::uint64_t demand_kind = 0;   ///< the same for a user's tasks that ask for the same, about as long
    std::uint64_t command_kind = 0;  ///< the same for a user's commands that differ only in their numbers
    std::size_t place_in_order = 0;
    std::vector<std::size_t> successors;
  };

  explicit JobDefinition(model::Job job);
  JobDefinition(const JobDefinition&) = delete;
  JobDefinition& operator=(const JobDefinition&) = delete;

  const model::Job& job() const { return job_; }
  const TaskFacts& facts(std::size_t position) const { return facts_[position]; }
  int copy_count() const { return copy_count_; }
  bool has_commands() const { return has_commands_; }
  /// The positions, by the longest chain of estimates that each begins. So each follows those that it waits
  /// for.
  const std::vector<std::size_t>& order() const { return order_; }
  /// The task without its lists that have an entry for each copy, so that it is cheap to copy.
  const model::Task& without_lists(std::size_t position) const;
  /// The mean estimate of one copy.
  Seconds copy_estimate(std::size_t position) const;

  /// Of a task, or of the one that has this copy.
  std::optional<std::size_t> position_of(std::string_view name) const;
  std::size_t position_at(int number) const;
  /// Of a name such as "render[3]".
  std::optional<int> number_of(std::string_view copy) const;
  std::string name_at(int number) const;

 private:
  void order_by_chains();

  model::Job job_;
  std::vector<TaskFacts> facts_;
  std::unordered_map<std::string_view, std::size_t> positions_;  ///< empty if there is only one task
  std::vector<std::size_t> order_;
  std::unordered_map<std::size_t, model::Task> without_lists_;  ///< only the tasks that have such lists
  int copy_count_ = 0;
  bool has_commands_ = false;
};

}  // namespace blomers::queue
