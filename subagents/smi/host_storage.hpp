// Reads hrStorageTable, which lists both memory and file systems.
#pragma once

#include <string>
#include <vector>

#include "reports/values.hpp"
#include "subagents/smi/answers.hpp"

namespace blomers::snmp {

/// The last arcs of hrStorageTypes.
enum class StorageType : std::uint32_t { other = 1, ram = 2, fixed_disk = 4, flash = 9 };

struct StorageArea {
  std::uint32_t index = 0;
  StorageType type = StorageType::other;
  std::string description;
  reports::Size size;
  reports::Size used;  ///< empty if it exceeds `size`, since one of the two has then overflowed
};

std::vector<Oid> storage_columns();
std::vector<StorageArea> storage_areas(const Answers& answers);

/// `count` units of `unit` bytes, unless that is more than any device has.
reports::Size size_in_units(reports::Count count, reports::Count unit);

}  // namespace blomers::snmp
