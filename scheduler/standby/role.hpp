// What the two roles of a scheduler have in common.
#pragma once

#include <filesystem>
#include <string>

#include "scheduler/standby/pairing/greeting.hpp"
#include "scheduler/standby/pairing/settings.hpp"

namespace blomers::standby {

/// A role lasts as long as its event loop, and says which is next. A primary that has yet to learn whether it
/// has been replaced runs as a `standby`.
enum class NextRole { none, primary, standby };

/// The settings that either role needs.
struct RoleSettings {
  Settings standby;
  std::filesystem::path state_dir;
  std::string site;
  std::string public_host;
  SettingDigests shared;
};

}  // namespace blomers::standby
