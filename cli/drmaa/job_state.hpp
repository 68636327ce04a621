// A job of ours in DRMAA's terms.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/json_fwd.hpp"

namespace blomers::drmaa {

/// How a job ended. One that neither exited nor was ended by a signal never ran.
struct ExitCause {
  std::optional<int> exit_status;
  std::optional<int> signal;

  /// The opaque status of drmaa_wait.
  int encode() const { return exit_status ? 0x100 | *exit_status : signal ? 0x200 | *signal : 0; }
  static ExitCause decode(int status);
};

struct JobState {
  int state = 0;  ///< one of DRMAA_PS_*
  std::optional<ExitCause> end;
  std::vector<std::string> usage;  ///< "name=value", once it has ended
  std::string node;                ///< while it runs
};

/// Of an entry of jobs.status.
JobState state_of(const Json& job);

}  // namespace blomers::drmaa
