// The [[device]] tables of an agent's settings.
#pragma once

#include <span>
#include <vector>

#include "core/settings/file.hpp"
#include "subagents/devices/device.hpp"

namespace blomers::agent {

/// A device's name defaults to its address, and secrets' files are found from the settings' own folder.
/// Throws an InputError with the place and the cause.
snmp::Device read_device(const settings::Section& section);

/// Also refuses other sections, and a name that is `taken` or repeated. A device that is `configured` in the
/// settings file replaces one of its name that was `added` while the agent ran.
std::vector<snmp::Device> read_devices(std::span<const settings::Section> configured,
                                       std::span<const settings::Section> added, const std::string& taken);

/// TOML that reads back as these tables.
std::string format_devices(std::span<const settings::Section> sections);

}  // namespace blomers::agent
