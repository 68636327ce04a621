// A node's installed software, packed so that thousands of nodes' lists fit in memory.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/software/version.hpp"

namespace blomers::nodes {

class Inventory {
 public:
  struct Package {
    std::string_view name;
    std::string_view version;
  };

  Inventory(std::vector<Package> packages, VersionRules rules);

  std::size_t size() const { return starts_.size(); }
  VersionRules rules() const { return rules_; }
  std::vector<std::string_view> versions_of(std::string_view name) const;
  /// The packages of this name in any letter case.
  std::vector<Package> packages_like(std::string_view name) const;

  friend bool operator==(const Inventory&, const Inventory&) = default;

 private:
  std::string text_;  ///< names and versions in turn, by name in lower case, each ended by a zero
  std::vector<std::uint32_t> starts_;
  VersionRules rules_;
};

}  // namespace blomers::nodes
