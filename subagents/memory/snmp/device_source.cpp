// Reads a device's memory from HOST-RESOURCES-MIB and UCD-SNMP-MIB.
#include <algorithm>
#include <cmath>
#include <tuple>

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

/// By how much of `total` the first size exceeds the second.
double excess(Bytes first, Bytes second, Bytes total) {
  return static_cast<double>((first - second).count) / static_cast<double>(total.count);
}

bool agree(Bytes first, Bytes second, Bytes total) {
  return std::abs(excess(first, second, total)) <= agreeing_shares;
}

/// The rows of hrStorageTable that describe memory; those that the device lacks are empty.
struct MemoryAreas {
  StorageArea ram, swap, buffers, cache, available;
  /// The BSDs list "Real memory" beside "Physical memory". Their cache is the inactive pages, which may have
  /// to be swapped before they can be used.
  bool is_bsd = false;
};

/// Rows of RAM may overlap, so one counts and not their sum.
auto rank_as_ram(const StorageArea& area) {
  const std::string name = to_lower(area.description);
  return std::tuple(area.share.has_value(), name.starts_with("physical"), area.type == StorageType::ram,
                    area.size);
}

MemoryAreas memory_areas(const Answers& answers) {
  MemoryAreas found;
  int physical_or_real = 0;
  for (const StorageArea& area : storage_areas(answers)) {
    const std::string name = to_lower(area.description);
    const auto has = [&](std::string_view word) { return name.find(word) != std::string::npos; };
    const bool is_memory = area.type <= StorageType::virtual_memory && !describes_file_system(name);
    const bool about_ram = is_memory && (has("mem") || has("ram") || name.find(' ') == std::string::npos);
    const bool named_as_ram = name == "physical memory" || name == "real memory" || name == "main memory";
    physical_or_real += named_as_ram ? 1 : 0;
    if (name.starts_with("swap")) {
      found.swap = area;
    } else if (about_ram && has("buffer")) {
      found.buffers = area;
    } else if (about_ram && has("cache")) {
      found.cache = area;
    } else if (about_ram && has("available")) {
      found.available = area;
    } else if ((area.type == StorageType::ram || named_as_ram) &&
               rank_as_ram(area) > rank_as_ram(found.ram)) {
      found.ram = area;
    }
  }
  found.is_bsd = physical_or_real > 1;
  return found;
}

/// The size of the memory, and what holds nothing at all, not even a cache.
struct Ram {
  Size total, free;
};

/// A share is only right if both come from one MIB, so hrMemorySize gives way where it changes the share.
Ram read_ram(const Answers& answers, const StorageArea& row, Bytes caches) {
  const Size wide = ucd_size(answers, total_real.wide);
  const Size narrow = ucd_size(answers, total_real.narrow);
  Ram ram{first_above_zero({wide, size_in_units(answers.number(host_memory_size()), 1024), narrow, row.size}),
          ucd_size(answers, free_real)};
  if (!ram.total) return {};
  const auto prefer_total = [&](Size other, Bytes free) {
    if (other <= Bytes{}) return;
    const auto share_of = [&](Bytes total) { return excess(free + caches, Bytes{}, total); };
    if (std::abs(share_of(*other) - share_of(*ram.total)) > agreeing_shares) ram.total = other;
  };
  const bool saturated = narrow >= gibibytes(2047);
  if (ram.free && !wide && !saturated) prefer_total(narrow, *ram.free);
  if (ram.free > ram.total) ram.free.reset();

  const Size free_in_row = unused(row);
  if (!free_in_row || row.size <= Bytes{}) return ram;
  if (!ram.free) {
    prefer_total(row.size, *free_in_row);
    ram.free = free_in_row;
  } else if (agree(*row.size, *ram.total, *ram.total) && !agree(*free_in_row, *ram.free, *ram.total) &&
             !agree(*free_in_row, *ram.free + caches, *ram.total)) {
    ram.free = free_in_row;  // where the two MIBs contradict each other, the standard one is believed
  }
  return ram;
}

reports::Reading read_memory(const Answers& answers) {
  const MemoryAreas areas = memory_areas(answers);
  const Size buffered = either(ucd_size(answers, buffers), areas.buffers.stated_used);
  const Size cached = either(ucd_size(answers, page_cache), areas.cache.stated_used);
  const Ram ram = read_ram(answers, areas.ram, buffered.value_or(Bytes{}) + cached.value_or(Bytes{}));
  if (!ram.total && !areas.ram.share)
    return missing_objects("hrMemorySize, memTotalReal or RAM in hrStorageTable");
  const auto possible = [&](Size size) { return size <= ram.total ? size : std::nullopt; };

  reports::Memory memory{.total = ram.total, .cached = possible(cached)};
  if (ram.free) {
    const Bytes reclaimable =
        possible(buffered).value_or(Bytes{}) + (areas.is_bsd ? Bytes{} : memory.cached.value_or(Bytes{}));
    // A sum past the total shows that this device already counts its caches as free.
    memory.available = either(possible(*ram.free + reclaimable), possible(ram.free));
  }
  // On small devices the row "Available memory" can be lower than even the free memory. Then the rows of
  // the caches are believed.
  const Size stated = possible(first_above_zero({areas.available.size}));
  if (stated && (!memory.available || excess(*memory.available, *stated, *ram.total) <= agreeing_shares))
    memory.available = stated;
  memory.available =
      either(possible(first_above_zero({ucd_size(answers, system_available)})), memory.available);
  if (!memory.available) memory.used_alone = areas.ram.share;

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
