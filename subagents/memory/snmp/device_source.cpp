// Reads a device's memory from HOST-RESOURCES-MIB and UCD-SNMP-MIB.
#include <algorithm>

#include "core/text.hpp"
#include "subagents/smi/device_source.hpp"
#include "subagents/smi/host_storage.hpp"

namespace blomers::snmp {
namespace {

using reports::Size;

/// An object of UCD's memory group, and its 64-bit twin in Net-SNMP 5.9 and later.
struct UcdSize {
  std::uint32_t narrow;
  std::uint32_t wide;
};
constexpr UcdSize total_swap{3, 18}, free_swap{4, 19}, total_real{5, 20}, free_real{6, 21}, buffers{14, 25},
    page_cache{15, 26};
constexpr std::uint32_t system_available = 27;  // Linux's MemAvailable

Oid host_memory_size() {
  return mib2_oid({25, 2, 2, 0});
}

Size ucd_size(const Answers& answers, std::uint32_t arc) {
  return size_in_units(answers.number(ucd_oid({4, arc, 0})), 1024);
}

Size ucd_size(const Answers& answers, UcdSize object) {
  const Size wide = ucd_size(answers, object.wide);
  return wide ? wide : ucd_size(answers, object.narrow);
}

Size first_above_zero(std::initializer_list<Size> sizes) {
  const auto* found = std::ranges::find_if(sizes, [](Size size) { return size > Bytes{}; });
  return found == sizes.end() ? std::nullopt : *found;
}

Size unused(const StorageArea& area) {
  return area.size && area.used ? Size(*area.size - *area.used) : std::nullopt;
}

Size either(Size first, Size second) {
  return first ? first : second;
}

/// The rows of hrStorageTable that describe memory; those that the device lacks are empty.
struct MemoryAreas {
  StorageArea ram, swap, buffers, cache, available;
};

MemoryAreas memory_areas(const Answers& answers) {
  MemoryAreas found;
  for (const StorageArea& area : storage_areas(answers)) {
    const std::string name = to_lower(area.description);
    if (name.starts_with("swap")) {
      found.swap = area;
    } else if (name.starts_with("memory buffer")) {
      found.buffers = area;
    } else if (name == "cached memory") {
      found.cache = area;
    } else if (name == "available memory") {
      found.available = area;
    } else if (area.type == StorageType::ram && area.size > found.ram.size) {
      found.ram = area;  // rows of RAM overlap, so the largest counts and not their sum
    }
  }
  return found;
}

reports::Reading read_memory(const Answers& answers) {
  const MemoryAreas areas = memory_areas(answers);
  reports::Memory memory;
  memory.total = first_above_zero({ucd_size(answers, total_real.wide),
                                   size_in_units(answers.number(host_memory_size()), 1024),
                                   ucd_size(answers, total_real.narrow), areas.ram.size});
  if (!memory.total) return missing_objects("hrMemorySize, memTotalReal or RAM in hrStorageTable");
  const auto possible = [&](Size size) { return size <= memory.total ? size : std::nullopt; };

  memory.cached = possible(either(ucd_size(answers, page_cache), areas.cache.used));
  memory.available = possible(first_above_zero({ucd_size(answers, system_available), areas.available.size}));
  const Size free = possible(either(ucd_size(answers, free_real), unused(areas.ram)));
  if (!memory.available && free) {
    const Size buffered = possible(either(ucd_size(answers, buffers), areas.buffers.used));
    // A sum past the total shows that this device already counts its caches as free.
    memory.available =
        either(possible(*free + buffered.value_or(Bytes{}) + memory.cached.value_or(Bytes{})), free);
  }
  memory.swap_total = either(ucd_size(answers, total_swap), areas.swap.size);
  memory.swap_free = either(ucd_size(answers, free_swap), unused(areas.swap));
  if (memory.swap_free > memory.swap_total) memory.swap_free.reset();
  return {memory};
}

class MemoryDeviceSource final : public DeviceSource {
 public:
  Query query() const override {
    Query query{{host_memory_size(), ucd_oid({4, system_available, 0})}, storage_columns()};
    for (const UcdSize object : {total_swap, free_swap, total_real, free_real, buffers, page_cache}) {
      query.instances.push_back(ucd_oid({4, object.narrow, 0}));
      query.instances.push_back(ucd_oid({4, object.wide, 0}));
    }
    if (ucd_suffices_) query.columns.clear();
    return query;
  }

  reports::Reading read(const Answers& answers, Instant /*now*/) override {
    ucd_suffices_ = ucd_size(answers, total_real) > Bytes{} && ucd_size(answers, free_real) &&
                    ucd_size(answers, page_cache) && ucd_size(answers, system_available);
    return read_memory(answers);
  }

 private:
  /// Then hrStorageTable is spared, whose walk makes snmpd ask every mount, a dead one too.
  bool ucd_suffices_ = false;
};

}  // namespace

std::unique_ptr<DeviceSource> make_memory_device_source() {
  return std::make_unique<MemoryDeviceSource>();
}

}  // namespace blomers::snmp
