// Gathers the tasks that a foreign file describes into a job that keeps our own format's rules.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "planner/import/workflow/notes.hpp"
#include "planner/model/job.hpp"

namespace blomers::foreign {

// The largest amounts that our own format takes.
constexpr double most_seconds = 3e9;
constexpr double most_bytes = 1e18;
constexpr int most_cores = 1'000'000;
constexpr int most_nodes = 100'000;
constexpr int most_retries = 1000;

Bytes whole_bytes(double count);

/// Rounded up, and at least 1.
int whole_count(double count);

/// Sets a variable for the task's command, or notes why it cannot be.
void set_variable(model::Task& task, std::string_view name, std::string_view text, const Location& where,
                  Notes& notes);

class Workflow {
 public:
  using On = model::Dependency::On;

  /// With no name, the job is named after the file.
  Workflow(std::string_view name, const std::string& file, Notes& notes);

  /// Gives the task's number. Of tasks that could go in either order, the higher `priority` goes first.
  int add(model::Task task, std::optional<Seconds> estimate, const Location& where, double priority = 0);

  /// Refuses a name that no task has.
  int find(std::string_view name, const Location& where) const;

  /// A link may be made twice. The first condition holds.
  void link(int parent, int child, On on = On::success);

  /// Lets at most `most` of these tasks run at once.
  void throttle(std::vector<int> tasks, int most) { throttles_.emplace_back(std::move(tasks), most); }

  /// Refuses a cycle. Each link carries the files that its parent writes and its child reads.
  model::Job finish() &&;

 private:
  struct Entry {
    Location where;
    double priority = 0;
    std::vector<std::pair<int, On>> parents;
  };

  void write_links();
  std::vector<int> order_by_priority() const;
  void write_throttles();

  model::Job job_;
  std::string file_;
  Notes& notes_;
  std::vector<Entry> entries_;
  std::unordered_map<std::string, int> numbers_;
  std::vector<std::pair<std::vector<int>, int>> throttles_;
  std::int64_t copies_ = 0;
  std::int64_t links_ = 0;
};

}  // namespace blomers::foreign
