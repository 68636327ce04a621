// Planning in this process, for the commands that need no scheduler: options, input and the search.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/arguments/command_line.hpp"
#include "planner/model/conversion/named_problem.hpp"
#include "planner/model/request.hpp"

namespace blomers::cli {

struct SearchOptions {
  /// The object must stay where it is from then on.
  void declare(const Command& command);

  /// --time-limit; without it `usual`, unless --generations ends the search.
  std::optional<Seconds> limit(Seconds usual = Seconds{1}) const;

  std::string pool_file;
  model::Algorithm algorithm = model::Algorithm::memetic;
  std::optional<model::Policy> policy;
  std::optional<Seconds> time_limit;
  std::optional<int> threads;
  std::uint64_t seed = 1;
  std::int64_t generations = 0;
  std::optional<Timestamp> origin;
  bool progress = false;
};

/// A problem from files. A benchmark format gives no jobs and no pool.
struct LocalProblem {
  std::vector<model::Job> jobs;
  model::Pool pool;
  model::NamedProblem named;
};

/// `format` is "jobs", "etc", "jobshop" or "flexible".
LocalProblem read_local_problem(const std::string& file, const std::string& format,
                                const SearchOptions& options);

/// Searches until `deadline` or Ctrl-C, and gives the verified plan, which is ready by the deadline.
model::PlanRecord search_plan(const model::NamedProblem& named, const SearchOptions& options,
                              std::optional<Instant> deadline);

}  // namespace blomers::cli
