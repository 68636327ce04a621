#include "subagents/smi/host_storage.hpp"

namespace blomers::snmp {
namespace {

enum StorageColumn : std::uint32_t { area_type = 2, area_description, area_unit, area_size, area_used };

Oid storage_column(StorageColumn column) {
  return mib2_oid({25, 2, 3, 1, column});
}

}  // namespace

std::vector<Oid> storage_columns() {
  return {storage_column(area_type), storage_column(area_description), storage_column(area_unit),
          storage_column(area_size), storage_column(area_used)};
}

std::vector<StorageArea> storage_areas(const Answers& answers) {
  std::vector<StorageArea> areas;
  for (const std::uint32_t index : answers.rows(storage_column(area_size))) {
    const auto cell = [&](StorageColumn column) { return below(storage_column(column), {index}); };
    StorageArea area{.index = index, .description = answers.text(cell(area_description))};
    const Oid& type = answers.value(cell(area_type)).oid;
    if (is_within(type, mib2_oid({25, 2, 1}))) area.type = StorageType{type.back()};
    const reports::Count unit = answers.number(cell(area_unit));
    area.size = size_in_units(answers.number(cell(area_size)), unit);
    area.used = size_in_units(answers.number(cell(area_used)), unit);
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
