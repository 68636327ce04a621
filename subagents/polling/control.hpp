// The settings of a running agent, for those who change them from another thread.
#pragma once

#include <optional>

#include "reports/resource.hpp"
#include "subagents/polling/polling_settings.hpp"

namespace blomers::subagents {

struct SubagentSettings {
  bool enabled = true;
  PollingSettings polling;
  std::optional<double> threshold;  ///< the used share, above 0 and up to 1, past which an event is raised

  friend bool operator==(const SubagentSettings&, const SubagentSettings&) = default;
};

/// Safe to call from any thread.
class Control {
 public:
  virtual ~Control() = default;

  virtual reports::PerResource<SubagentSettings> subagent_settings() const = 0;

  /// Changes all or nothing, and is on disk when it returns. Throws an InputError for a bad value, and
  /// an Error if it cannot be stored.
  virtual void change(const reports::PerResource<SubagentSettings>& settings) = 0;
};

}  // namespace blomers::subagents
