// The options that choose which of the caller's variables a job carries.
#pragma once

#include <string>
#include <vector>

#include "core/arguments/command_line.hpp"
#include "core/json_fwd.hpp"

namespace blomers::cli {

class EnvironmentOptions {
 public:
  void declare(const Command& command);

  bool given() const { return !exported_.empty() || !set_.empty(); }
  /// Adds the variables to a job in the JSON job format. If it `carries_all` by default, it also gets our
  /// umask. Throws an InputError.
  void apply(Json& job, bool carries_all) const;
  /// Warns of an active virtualenv, conda environment or module whose variable `params` do not set.
  void warn_if_left_behind(const Json& params) const;

 private:
  std::string exported_;
  std::vector<std::string> set_;
};

}  // namespace blomers::cli
