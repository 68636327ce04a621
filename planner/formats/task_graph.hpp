// Resolves the references between a job's tasks, and rejects missing tasks and cycles.
#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "planner/formats/task_reader.hpp"

namespace blomers::formats {

struct Cycle {
  int task = 0;      ///< one that is on it
  std::string text;  ///< "a" after "b" after "a"
};

/// Every task that the job's dependencies name must be there.
std::optional<Cycle> find_cycle(const model::Job& job);

class TaskGraph {
 public:
  /// Refuses repeated names. `offsets` says where each task stood; all must outlive the graph.
  TaskGraph(const Document& document, model::Job& job, const std::vector<std::size_t>& offsets);

  int position(std::string_view name) const { return positions_.at(name); }

  /// Adds dependencies to a task. All of one task's references must come together.
  void link(int task, const TaskReference& reference);
  void refuse_cycles() const;

 private:
  /// The task that has copies with names such as this one, if there is one.
  const model::Task* copied_task(std::string_view name) const;
  void link_one(int task, std::string_view name, const TaskReference& reference);
  [[noreturn]] void refuse_missing(int task, std::string_view name, std::size_t offset) const;
  [[noreturn]] void refuse(int task, const std::string& cause) const;

  const Document& document_;
  model::Job& job_;
  const std::vector<std::size_t>& offsets_;
  std::unordered_map<std::string_view, int> positions_;
  std::vector<std::size_t> slots_;  ///< where each task last went in an `after`, to find repeats at once
};

}  // namespace blomers::formats
