#include "reports/series.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>

namespace blomers::reports {

SeriesName split_series_name(std::string_view name) {
  const auto cut = [&name](char separator) {
    const std::string_view part = name.substr(0, name.find(separator));
    name.remove_prefix(std::min(part.size() + 1, name.size()));
    return part;
  };
  return {.resource = cut('.'), .metric = cut(':'), .item = name};
}

const Row& RowBuilder::make(const Report& report, Seconds weight) {
  next_ = 0;
  changed_ = false;
  begin_item("", std::nullopt);
  number({"interval", Unit::seconds}, report.interval.count());
  visit_fields(report.values, *this);
  if (changed_ || next_ < slots_.size()) {
    slots_.resize(next_);
    rename_columns(report.resource);
  }
  row_.time = report.time;
  row_.weight = weight;
  row_.values.clear();
  for (const Slot& slot : slots_) {
    if (slot.has_column) row_.values.push_back(slot.value);
  }
  return row_;
}

void RowBuilder::number(const Metric& metric, std::optional<double> value) {
  if (metric.use != Metric::Use::series) return;
  if (next_ == slots_.size()) slots_.emplace_back();
  Slot& slot = slots_[next_++];
  if (slot.metric != metric.name || slot.item != item_) {
    changed_ |= slot.has_column;
    slot = {metric.name, item_, metric.unit};
  }
  // A stale item repeats its last values, which are not measurements.
  const bool measured = item_is_fresh_ && value && std::isfinite(*value);
  slot.value = measured ? *value : std::numeric_limits<double>::quiet_NaN();
  if (measured && !slot.has_column) slot.has_column = changed_ = true;
}

bool RowBuilder::begin_list(const ItemList& list) {
  return list.kind != "package" && list.kind != "processor" && list.kind != "process" && list.kind != "user";
}

void RowBuilder::begin_item(std::string_view name, std::optional<Status> status) {
  item_ = name;
  item_is_fresh_ = status != Status::stale && status != Status::failed;
}

void RowBuilder::rename_columns(Resource resource) {
  auto columns = std::make_shared<std::vector<Series>>();
  for (const Slot& slot : slots_) {
    if (!slot.has_column) continue;
    columns->push_back(
        {fmt::format("{}.{}{}{}", name_of(resource), slot.metric, slot.item.empty() ? "" : ":", slot.item),
         slot.unit});
  }
  row_.columns = std::move(columns);
}

}  // namespace blomers::reports
