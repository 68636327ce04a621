// Decides whether a node is paused, from its owner's requests and from what is seen of its use.
#pragma once

#include <map>

#include "subagents/tasks/owner_settings.hpp"

namespace blomers::agent {

/// That someone, or something, wanted the machine at a moment.
struct Activity {
  reports::Pause::Cause cause = reports::Pause::Cause::desktop;
  std::string user;
  Timestamp time;
};

struct MemoryUse {
  Bytes total;
  Bytes available;
  Bytes guests;  ///< what tasks hold
};

/// Plain logic. It keeps UTC, so that a pause runs out while a laptop sleeps.
class PauseRule {
 public:
  void request(const reports::Pause& pause) { request_ = pause; }
  const std::optional<reports::Pause>& requested() const { return request_; }
  /// Ends a requested pause, and overrides each present cause until that has passed.
  void resume();

  void note(const Activity& activity);
  void note_memory(const MemoryUse& use, double least_share, Timestamp now);
  /// Forgets what has been quiet for long enough, and gives the pause that holds now.
  std::optional<reports::Pause> pause(const OwnerSettings& settings, Timestamp now);
  /// When the restartable tasks must leave, under the pause that was last given.
  std::optional<Timestamp> vacate_time(const OwnerSettings& settings) const;

 private:
  struct Trigger {
    Activity last;
    bool overridden = false;
  };

  std::optional<reports::Pause> request_;
  std::map<reports::Pause::Cause, Trigger> triggers_;
  std::optional<Timestamp> paused_since_;  ///< without a break, whatever the causes
  std::optional<Bytes> lowest_available_;  ///< in the present shortage
};

}  // namespace blomers::agent
