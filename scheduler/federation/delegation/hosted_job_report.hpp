// A hosted job's progress, which the host site sends to the home site in `Status::report`.
#pragma once

#include <optional>
#include <string>

#include "core/clock.hpp"

namespace blomers::federation {

struct HostedJobReport {
  std::string token;  ///< admits its owner's dispatcher; empty if it has no commands
  std::string engine;
  int running = 0;
  int done = 0;
  int failed = 0;
  int skipped = 0;
  std::optional<Timestamp> expected_end;
  bool estimated = true;

  std::string to_text() const;
  /// Gives an empty report if `text` is malformed.
  static HostedJobReport parse(const std::string& text);
};

}  // namespace blomers::federation
