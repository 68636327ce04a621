#include "scheduler/nodes/inventory.hpp"

#include <algorithm>

namespace blomers::nodes {
namespace {

bool sorts_before(std::string_view a, std::string_view b) {
  const auto lower = [](char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; };
  return std::ranges::lexicographical_compare(a, b, {}, lower, lower);
}

}  // namespace

Inventory::Inventory(std::vector<Package> packages, VersionRules rules) : rules_(rules) {
  std::ranges::stable_sort(packages, sorts_before, &Package::name);
  starts_.reserve(packages.size());
  for (const Package& package : packages) {
    starts_.push_back(static_cast<std::uint32_t>(text_.size()));
    for (const std::string_view part : {package.name, package.version})
      text_.append(part.substr(0, part.find('\0'))) += '\0';
  }
  text_.shrink_to_fit();
}

std::vector<Inventory::Package> Inventory::packages_like(std::string_view name) const {
  const auto text_at = [this](std::size_t start) { return std::string_view(text_.c_str() + start); };
  std::vector<Package> packages;
  for (const std::uint32_t start : std::ranges::equal_range(starts_, name, sorts_before, text_at))
    packages.push_back({text_at(start), text_at(start + name.size() + 1)});
  return packages;
}

std::vector<std::string_view> Inventory::versions_of(std::string_view name) const {
  std::vector<std::string_view> versions;
  for (const Package& package : packages_like(name)) {
    if (package.name == name) versions.push_back(package.version);
  }
  return versions;
}

}  // namespace blomers::nodes
