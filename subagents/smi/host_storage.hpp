// Reads hrStorageTable, which lists both memory and file systems.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/values.hpp"
#include "subagents/smi/answers.hpp"

namespace blomers::snmp {

/// The last arcs of hrStorageTypes.
enum class StorageType : std::uint32_t {
  other = 1,
  ram = 2,
  virtual_memory = 3,
  fixed_disk = 4,
  removable_disk = 5,
  ram_disk = 8,
  flash = 9,
  network_disk = 10
};

struct StorageArea {
  std::uint32_t index = 0;
  StorageType type = StorageType::other;  ///< guessed from the description if the device gives no valid one
  std::string description;
  reports::Size size;
  reports::Size used;  ///< empty if it exceeds `size`, since one of the two has then overflowed
  reports::Size
      stated_used;       ///< even then: a cache's row has its use as its size too, read at another moment
  reports::Share share;  ///< that is used; known even if the size of a unit is not
};

/// Whether a description reads like that of a file system, such as "/var", "C:\" or "Flash disk".
bool describes_file_system(std::string_view description);

std::vector<Oid> storage_columns();
std::vector<StorageArea> storage_areas(const Answers& answers);

/// `count` units of `unit` bytes, unless that is more than any device has.
reports::Size size_in_units(reports::Count count, reports::Count unit);

}  // namespace blomers::snmp
