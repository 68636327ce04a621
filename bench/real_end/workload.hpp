// Jobs whose true run times are hidden from the scheduler, and the pools that they run on.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "planner/model/job.hpp"

namespace blomers::real_end {

struct Node {
  std::string name;
  int cores = 1;
  double speed = 1;
  int busy = 0;  ///< threads that other people run on it
};

/// One run of a program.
struct Step {
  std::size_t job = 0;
  std::string name;  ///< as in a plan
  std::string program;
  std::string input;  ///< its one argument
  int cores = 1;
  std::vector<std::size_t> after;
  Seconds length{0};             ///< the truth, at speed 1
  std::optional<Seconds> guess;  ///< the user's estimate
  Bytes size;                    ///< of its input file, in a sweep
};

struct Job {
  std::string name;
  std::string user;
  Seconds arrival{0};
  bool is_sweep = false;  ///< one command over the files in a folder of the job's name
};

struct Workload {
  std::string kind;
  std::uint64_t seed = 0;
  std::vector<Node> nodes;
  std::vector<Job> jobs;
  std::vector<Step> steps;  ///< in the order of the job files
  bool speeds_given = false;
  bool speculative = false;
};

/// "inputs", "stages" and "trace" make the headline figures.
inline const std::vector<std::string> kinds{"inputs", "stages",   "trace", "files",
                                            "large",  "arrivals", "loaded"};
inline constexpr std::size_t headline_kinds = 3;

/// A "trace" is one of the WfFormat files `traces`, which the seeds take in turn.
Workload make_workload(const std::string& kind, std::uint64_t seed, const std::vector<std::string>& traces);

/// How long a step takes if, with it, our tasks hold `held` cores of the node when it starts.
Seconds run_time(const Step& step, const Node& node, int held);

std::string job_file(const Workload& workload, std::size_t job);
std::string pool_file(const Workload& workload);
/// The job as a client would send it.
model::Job read_job(const Workload& workload, std::size_t job);

}  // namespace blomers::real_end
