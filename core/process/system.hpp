// Requests to the operating system: the host's name, random bytes, and the output of a helper program.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "core/units.hpp"

namespace blomers {

std::string host_name();

/// `bytes` random bytes from the kernel, in hexadecimal. For identifiers and secrets.
std::string random_token(std::size_t bytes = 16);

struct ProgramResult {
  enum class Status { succeeded, failed, not_installed };
  Status status = Status::failed;
  std::string output;  ///< standard output; standard error is discarded
};

/// Runs `program` from the PATH, without a shell, and waits for it. A program that passes either limit
/// is killed, and has failed.
ProgramResult run_program(const std::string& program, const std::vector<std::string>& arguments,
                          Seconds time_limit, Bytes output_limit);

}  // namespace blomers
