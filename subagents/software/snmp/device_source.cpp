// Reads a device's system and packages from SNMPv2-MIB and HOST-RESOURCES-MIB.
#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "subagents/smi/device_source.hpp"

namespace blomers::snmp {
namespace {

using reports::Package;

Oid installed_name() {
  return mib2_oid({25, 6, 3, 1, 2});
}

bool starts_with_digit(std::string_view text) {
  return !text.empty() && text.front() >= '0' && text.front() <= '9';
}

struct Halves {
  std::string_view head;
  std::string_view tail;  ///< empty if there was nothing to cut at
};

Halves cut_at_last(std::string_view text, char separator) {
  const std::size_t at = text.rfind(separator);
  if (at == std::string_view::npos || at == 0) return {text};
  return {text.substr(0, at), text.substr(at + 1)};
}

/// "gcc_4:12.2.0-3_amd64"
std::optional<Package> as_debian_package(std::string_view text) {
  const auto [rest, architecture] = cut_at_last(text, '_');
  const auto [name, version] = cut_at_last(rest, '_');
  const bool plain = !architecture.empty() && !starts_with_digit(architecture) &&
                     architecture.find_first_of(".-") == std::string_view::npos;
  if (!plain || !starts_with_digit(version)) return std::nullopt;
  return Package{std::string(name), std::string(version), "dpkg"};
}

/// "gcc-4.8.5-11.el7"
std::optional<Package> as_rpm_package(std::string_view text) {
  const auto [rest, release] = cut_at_last(text, '-');
  const auto [name, version] = cut_at_last(rest, '-');
  if (!starts_with_digit(release) || !starts_with_digit(version)) return std::nullopt;
  return Package{std::string(name), std::string(text.substr(name.size() + 1)), "rpm"};
}

/// hrSWInstalledName holds name and version in one string, in its system's own way.
Package split_installed_name(std::string_view text, bool rpm_system) {
  const bool words = text.find(' ') != std::string_view::npos;
  if (!words) {
    if (auto package = as_debian_package(text)) return *package;
    if (auto package = as_rpm_package(text); package && rpm_system) return *package;
  }
  // "nano-2.0.9" on the BSDs, and "7-Zip 9.20" but not "Service Pack 3" on Windows
  const auto [name, version] = cut_at_last(text, words ? ' ' : '-');
  if (starts_with_digit(version) && (!words || version.find('.') != std::string_view::npos)) {
    return {std::string(trim(name)), std::string(version), "snmp"};
  }
  return {std::string(text), "", "snmp"};
}

std::vector<Package> read_packages(const Answers& answers) {
  std::vector<std::string> names;
  for (const std::uint32_t row : answers.rows(installed_name())) {
    names.push_back(answers.text(below(installed_name(), {row})));
    if (names.back().empty()) names.back() = '#' + std::to_string(row);
  }
  // One name cannot tell "font-100dpi-1.0" from a version with a release; the whole list can.
  const auto like_rpm =
      std::ranges::count_if(names, [](const auto& n) { return as_rpm_package(n).has_value(); });
  std::vector<Package> packages;
  packages.reserve(names.size());
  for (const std::string& name : names) {
    packages.push_back(split_installed_name(name, 2 * like_rpm > std::ssize(names)));
  }
  std::ranges::stable_sort(packages, {}, &Package::name);
  return packages;
}

reports::Software read_system(const std::string& description) {
  const std::vector<std::string_view> words = split(description);
  if (words.size() >= 4 && (words[0] == "Linux" || words[0] == "Darwin" || words[0].ends_with("BSD")) &&
      starts_with_digit(words[2])) {
    // As `uname -snrvm` prints it, unless the device cut it short.
    const std::string_view last = words.back();
    const bool machine = words.size() > 4 && last.front() >= 'a' && last.front() <= 'z';
    return {std::string(words[0]), std::string(words[2]), machine ? std::string(last) : ""};
  }
  constexpr std::string_view marker = "Software: ";
  const std::size_t software = description.find(marker);
  if (software != std::string::npos && words[0] == "Hardware:") {
    const bool x86_64 = words[1] == "AMD64" || words[1] == "Intel64" || words[1] == "EM64T";
    return {description.substr(software + marker.size()), "", x86_64 ? "x86_64" : std::string(words[1])};
  }
  return {description};
}

class SoftwareDeviceSource final : public DeviceSource {
 public:
  Query query() const override { return {{sys_descr()}, {installed_name()}}; }

  reports::Reading read(const Answers& answers, Instant /*now*/) override {
    reports::Software software = read_system(answers.text(sys_descr()));
    std::vector<Package> packages = read_packages(answers);
    if (packages.empty()) {
      reports::Reading reading = missing_objects("hrSWInstalledTable");
      if (!software.system.empty()) reading.values = std::move(software);
      return reading;
    }
    if (!packages_ || *packages_ != packages) {
      packages_ = std::make_shared<const std::vector<Package>>(std::move(packages));
    }
    software.packages = packages_;
    return {std::move(software)};
  }

 private:
  std::shared_ptr<const std::vector<Package>> packages_;
};

}  // namespace

std::unique_ptr<DeviceSource> make_software_device_source() {
  return std::make_unique<SoftwareDeviceSource>();
}

}  // namespace blomers::snmp
