#include "subagents/smi/host_storage.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace blomers::snmp {
namespace {

enum StorageColumn : std::uint32_t { area_type = 2, area_description, area_unit, area_size, area_used };

Oid storage_column(StorageColumn column) {
  return mib2_oid({25, 2, 3, 1, column});
}

bool mentions(std::string_view description, std::initializer_list<std::string_view> wanted) {
  const std::string lower = to_lower(description);
  return std::ranges::any_of(split(lower, " \t,:;()[]-_"),
                             [&](std::string_view word) { return std::ranges::count(wanted, word) > 0; });
}

/// Devices add a ".0" to the type's OID, repeat or drop its start, or give it as text or as its last arc.
std::optional<StorageType> stated_type(const Value& value) {
  Oid arcs = value.oid;
  for (const std::string_view arc : split(value.text, ". "))
    arcs.push_back(parse_number<std::uint32_t>(arc).value_or(0));
  constexpr std::array<std::uint32_t, 3> hr_storage_types{25, 2, 1};
  const auto after = std::ranges::find_end(arcs, hr_storage_types).end();
  const std::uint64_t number = after != arcs.end() ? *after : value.number;
  if (number < 1 || number > static_cast<std::uint32_t>(StorageType::network_disk)) return std::nullopt;
  return static_cast<StorageType>(number);
}

StorageType guessed_type(std::string_view description) {
  if (describes_file_system(description)) return StorageType::fixed_disk;
  if (mentions(description, {"virtual", "swap"})) return StorageType::virtual_memory;
  if (mentions(description, {"shared"})) return StorageType::other;
  return mentions(description, {"memory", "ram", "dram", "sdram"}) ? StorageType::ram : StorageType::other;
}

}  // namespace

bool describes_file_system(std::string_view description) {
  const bool drive_letter = description.size() >= 2 && description[1] == ':';
  return description.starts_with('/') || drive_letter ||
         mentions(description, {"disk", "flash", "mounted", "partition", "volume", "filesystem"});
}

std::vector<Oid> storage_columns() {
  return {storage_column(area_type), storage_column(area_description), storage_column(area_unit),
          storage_column(area_size), storage_column(area_used)};
}

std::vector<StorageArea> storage_areas(const Answers& answers) {
  std::vector<StorageArea> areas;
  for (const std::uint32_t index : answers.rows(storage_column(area_size))) {
    const auto cell = [&](StorageColumn column) { return below(storage_column(column), {index}); };
    StorageArea area{.index = index, .description = answers.text(cell(area_description))};
    area.type = stated_type(answers.value(cell(area_type))).value_or(guessed_type(area.description));
    const reports::Count unit = answers.number(cell(area_unit));
    const reports::Count size = answers.number(cell(area_size));
    const reports::Count used = answers.number(cell(area_used));
    area.size = size_in_units(size, unit);
    area.used = area.stated_used = size_in_units(used, unit);
    if (size > 0U && used && used <= size)
      area.share = static_cast<double>(*used) / static_cast<double>(*size);
    if (area.used > area.size) area.used.reset();
    areas.push_back(std::move(area));
  }
  return areas;
}

reports::Size size_in_units(reports::Count count, reports::Count unit) {
  constexpr std::uint64_t exbibyte = std::uint64_t{1} << 60;
  if (!count || !unit || *unit == 0 || *count > exbibyte / *unit) return std::nullopt;
  return Bytes{static_cast<std::int64_t>(*count * *unit)};
}

}  // namespace blomers::snmp
