#include "subagents/system/sensors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "subagents/kernel/fields.hpp"
#include "subagents/kernel/item_name.hpp"

namespace blomers::subagents::kernel {
namespace {

/// An input that is not connected reads as a limit of its converter, such as -128, 127 or 255 °C.
std::optional<double> celsius_in(std::string_view millidegrees) {
  const auto value = first_number<std::int64_t>(millidegrees);
  if (!value || *value <= -55'000 || *value >= 127'000) return std::nullopt;
  return static_cast<double>(*value) / 1000;
}

std::string word_in(const std::filesystem::path& file) {
  return item_name(trim(read_once(file)).substr(0, 64));
}

/// The label of each input, such as "temp1", that works.
std::map<std::string, std::string> input_labels(const std::filesystem::path& folder) {
  std::map<std::string, std::string> labels;
  for (const std::string& file : names_in(folder)) {
    if (!file.starts_with("temp") || !file.ends_with("_input")) continue;
    const std::string input = file.substr(0, file.find('_'));
    if (word_in(folder / (input + "_fault")) == "1" || word_in(folder / (input + "_enable")) == "0") continue;
    const std::string label = word_in(folder / (input + "_label"));
    labels[input] = label.empty() ? input : label;
  }
  // A package's temperature is that of its hottest core, and there may be hundreds of those.
  if (std::ranges::any_of(labels, [](const auto& entry) { return entry.second.starts_with("Package "); }))
    std::erase_if(labels, [](const auto& entry) { return entry.second.starts_with("Core "); });
  return labels;
}

}  // namespace

void Sensors::find_inputs() {
  struct Chip {
    std::string name;
    std::filesystem::path folder;
    std::string entry;
  };
  std::vector<Chip> chips;
  for (const std::string& entry : names_in(hwmon_)) {
    // Older drivers keep their files with the device.
    for (const std::filesystem::path& folder : {hwmon_ / entry, hwmon_ / entry / "device"}) {
      std::string name = word_in(folder / "name");
      if (name.empty()) continue;
      chips.push_back({std::move(name), folder, entry});
      break;
    }
  }
  std::ranges::sort(chips, {}, &Chip::entry);
  inputs_.clear();
  for (const Chip& chip : chips) {
    const std::filesystem::path device = hwmon_ / chip.entry / "device";
    if (std::ranges::count(chips, chip.name, &Chip::name) == 1) {
      add_chip(chip.folder, device, chip.name);
      continue;
    }
    // Like chips are told apart by their devices, since the numbers in hwmon may change at each boot.
    std::error_code ignored;
    const std::string address = item_name(read_symlink(device, ignored).filename().native());
    add_chip(chip.folder, device,
             address.starts_with(chip.name)
                 ? address
                 : fmt::format("{}-{}", chip.name, address.empty() ? chip.entry : address));
  }
  std::ranges::sort(inputs_, {},
                    [](const Input& input) -> const std::string& { return input.description.name; });
}

void Sensors::add_chip(const std::filesystem::path& folder, const std::filesystem::path& device,
                       const std::string& chip) {
  const bool can_sleep = word_in(device / "power/control") == "auto" &&
                         word_in(device / "power/runtime_status") != "unsupported";
  for (const auto& [input, label] : input_labels(folder)) {
    if (inputs_.size() == most_sensors) return;
    std::string name = fmt::format("{}/{}", chip, label);
    while (std::ranges::any_of(inputs_, [&](const Input& other) { return other.description.name == name; }))
      name.append(" ").append(input);
    std::optional<double> critical = celsius_in(read_once(folder / (input + "_crit")));
    if (critical <= 0) critical.reset();
    Input& added = inputs_.emplace_back(
        Input{{std::move(name), std::nullopt, critical}, KernelFile(folder / (input + "_input"))});
    if (can_sleep) added.power_state.emplace(device / "power/runtime_status");
  }
}

std::vector<reports::Sensor> Sensors::read(Instant now) {
  if (refresh_.due(now)) find_inputs();
  std::vector<reports::Sensor> sensors;
  for (Input& input : inputs_) {
    // Reading could wake it.
    if (input.power_state && trim(input.power_state->read()) == "suspended") continue;
    if (const std::optional<double> celsius = celsius_in(input.temperature.read()))
      sensors.emplace_back(input.description).temperature_celsius = celsius;
  }
  return sensors;
}

}  // namespace blomers::subagents::kernel
