#include "subagents/tasks/pause_rule.hpp"

#include <algorithm>

namespace blomers::agent {

using reports::Pause;

void PauseRule::resume() {
  request_.reset();
  for (auto& [cause, trigger] : triggers_) trigger.overridden = true;
}

void PauseRule::note(const Activity& activity) {
  triggers_[activity.cause].last = activity;
}

/// Frozen tasks keep their memory. So a shortage that they cause counts only while it gets worse, or they
/// would stay frozen for ever.
void PauseRule::note_memory(const MemoryUse& use, double least_share, Timestamp now) {
  const Bytes least{static_cast<std::int64_t>(static_cast<double>(use.total.count) * least_share)};
  if (use.available >= least) return lowest_available_.reset();
  const bool is_worse = !lowest_available_ || use.available + Bytes{least.count / 10} < *lowest_available_;
  if (is_worse) lowest_available_ = use.available;
  if (is_worse || use.available + use.guests < least) note({Pause::Cause::memory, "", now});
}

std::optional<Pause> PauseRule::pause(const OwnerSettings& settings, Timestamp now) {
  if (request_ && request_->until && *request_->until <= now) request_.reset();
  std::erase_if(triggers_, [&](const auto& entry) {
    // A time that lies ahead is from before the clock was set back.
    return std::ranges::count(settings.pause_on, entry.first) == 0 ||
           std::chrono::abs(now - entry.second.last.time) >= settings.quiet_time;
  });
  std::optional<Pause> pause = request_;
  const auto trigger =
      std::ranges::find_if(triggers_, [](const auto& entry) { return !entry.second.overridden; });
  if (!pause && trigger != triggers_.end()) pause = {trigger->first, trigger->second.last.user, now};
  if (!pause) {
    paused_since_.reset();
    return pause;
  }
  pause->since = std::min(paused_since_.value_or(pause->since), now);
  paused_since_ = pause->since;
  return pause;
}

std::optional<Timestamp> PauseRule::vacate_time(const OwnerSettings& settings) const {
  if (!paused_since_ || !settings.move_after) return std::nullopt;
  const auto memory = triggers_.find(Pause::Cause::memory);
  const bool is_urgent = memory != triggers_.end() && !memory->second.overridden;
  return *paused_since_ + (is_urgent ? Seconds{0} : *settings.move_after);
}

}  // namespace blomers::agent
