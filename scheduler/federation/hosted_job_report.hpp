// What a host tells a guest's home site of it, as the report in a Status.
#pragma once

#include <optional>
#include <string>

#include "core/clock.hpp"

namespace blomers::service {

struct HostedJobReport {
  std::string pass;  ///< lets its owner's dispatcher in; empty if it has no commands
  std::string engine;
  int running = 0;
  int done = 0;
  int failed = 0;
  int skipped = 0;
  std::optional<Timestamp> expected_end;

  std::string to_text() const;
  /// A report that cannot be read says nothing.
  static HostedJobReport parse(const std::string& text);
};

}  // namespace blomers::service
