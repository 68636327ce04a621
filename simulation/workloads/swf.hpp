// Reads a log of jobs in the Standard Workload Format of the Parallel Workloads Archive.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/clock.hpp"

namespace blomers::swf {

constexpr Bytes max_file_size = mebibytes(512);

struct Job {
  std::int64_t number = 0;
  Seconds submit{0};   ///< from the log's start
  Seconds wait{0};     ///< on the logged machine; 0 if unknown
  Seconds run{0};      ///< may be 0, and may be above `requested`
  int processors = 1;  ///< as allocated, or else as requested
  std::optional<Seconds> requested;
  bool completed = true;      ///< false if it failed or was cancelled while it ran
  std::int64_t user = -1;     ///< -1 if unknown
  std::int64_t program = -1;  ///< likewise
};

struct Log {
  std::vector<Job> jobs;  ///< in order of submission
  int processors = 0;     ///< the header's MaxProcs or MaxNodes, and at least the widest job's
  std::optional<Timestamp> start;
  std::size_t skipped = 0;  ///< records of jobs that never ran, and of parts of jobs
};

/// `text` as `read_text_file` gives it. Throws an InputError with `file`, the line and the cause.
Log read_log(std::string_view text, const std::string& file);

}  // namespace blomers::swf
