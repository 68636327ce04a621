// What tells the jobs of a plan apart, for programs and for people.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace blomers::model {

/// Given by a scheduler. 0 for a job that is only in a file.
using JobId = std::int64_t;

/// Queued jobs differ in their IDs, and may share a name. The jobs of a file differ in their names.
struct JobKey {
  JobId id = 0;
  std::string name;

  friend auto operator<=>(const JobKey&, const JobKey&) = default;
};

/// A job's label is its name, or "train #12" if another job has that name too.
class JobLabels {
 public:
  void add(const JobKey& job) {
    const auto [first, added] = ids_.try_emplace(job.name, job.id);
    if (!added && first->second != job.id) first->second = shared;
  }

  std::string of(const JobKey& job) const {
    const auto found = ids_.find(job.name);
    const bool plain = job.id == 0 || found == ids_.end() || found->second == job.id;
    return plain ? job.name : job.name + " #" + std::to_string(job.id);
  }

 private:
  static constexpr JobId shared = -1;

  std::map<std::string, JobId> ids_;  ///< by name
};

}  // namespace blomers::model
