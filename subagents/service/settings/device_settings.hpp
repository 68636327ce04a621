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

/// Also refuses other sections, and a name that is `taken` or repeated.
std::vector<snmp::Device> read_devices(std::span<const settings::Section> sections, const std::string& taken);

}  // namespace blomers::agent
