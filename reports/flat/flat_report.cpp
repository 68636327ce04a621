#include "reports/flat/flat_report.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/encoding.hpp"
#include "core/json.hpp"

namespace blomers::reports {
namespace {

constexpr std::size_t longest_item_name = 4096;  // a mount point is a path
constexpr std::size_t longest_item_text = 512;
constexpr double largest_count = 0x1p63;
constexpr double latest_time = 1e11;
constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

std::string_view text_within(const Json& value, std::size_t longest) {
  return value.is_string() ? utf8_prefix(value.get_ref<const std::string&>(), longest) : "";
}

std::optional<double> number_up_to(const Json& value, double highest) {
  if (!value.is_number()) return std::nullopt;
  const double number = value.get<double>();
  return number >= 0 && number <= highest ? std::optional(number) : std::nullopt;
}

std::optional<Status> status_in(const Json& object) {
  const std::string_view text = text_within(member(object, "status"), longest_item_text);
  if (text.empty()) return std::nullopt;
  for (const Status status : {Status::ok, Status::stale, Status::absent}) {
    if (text == name_of(status)) return status;
  }
  return Status::failed;
}

Health health_in(const Json& json) {
  const auto number = [&](std::string_view key) {
    return number_up_to(member(json, key), largest_count).value_or(0);
  };
  return {static_cast<std::uint64_t>(number("samples")), static_cast<std::uint64_t>(number("failures")),
          Seconds{number("duration")}};
}

double field_value(Field::Type type, const Json& value) {
  if (type == Field::Type::flag)
    return value.is_boolean() ? static_cast<double>(value.get<bool>()) : no_number;
  if (type == Field::Type::counter) return number_up_to(value, 0x1.fffffffffffffp63).value_or(no_number);
  return value.is_number() ? value.get<double>() : no_number;
}

}  // namespace

const Metric* FlatItem::metric(std::string_view field) const {
  const Field* found = fields->find(field);
  return found != nullptr ? &found->metric : nullptr;
}

std::string_view FlatItem::text(std::string_view field) const {
  const Field* found = fields->find(field);
  if (found == nullptr || found->type != Field::Type::text) return {};
  return texts[found->slot];
}

FlatReport::FlatReport(Resource of_resource, const Json& json, Timestamp received)
    : resource(of_resource),
      status(status_in(json).value_or(Status::failed)),
      error(text_within(member(json, "error"), longest_item_text)),
      time(from_unix_seconds(
          number_up_to(member(json, "time"), latest_time).value_or(unix_seconds(received)))),
      interval(number_up_to(member(json, "interval"), latest_time).value_or(0)),
      health(health_in(member(json, "health"))) {
  const std::span<const ItemFields> kinds = fields_of(resource);
  std::size_t item_count = 1;
  std::size_t number_count = kinds.front().numbers;
  for (const ItemFields& kind : kinds.subspan(1)) {
    const std::size_t listed = std::min(member(json, kind.list.name).size(), most_items);
    item_count += listed;
    number_count += listed * kind.numbers;
  }
  items_.reserve(item_count);
  numbers_.reserve(number_count);

  add_item(kinds.front(), json);
  for (const ItemFields& kind : kinds.subspan(1)) {
    for (const Json& entry : member(json, kind.list.name)) {
      if (items_.size() > most_items) return;
      if (!member(entry, "name").is_string()) continue;
      add_item(kind, entry);
      items_.back().name = text_within(member(entry, "name"), longest_item_name);
      items_.back().status = status_in(entry);
    }
  }
}

void FlatReport::add_item(const ItemFields& fields, const Json& json) {
  FlatItem& item = items_.emplace_back(
      FlatItem{.fields = &fields, .first_number = static_cast<std::uint32_t>(numbers_.size())});
  item.texts.reserve(fields.texts);
  for (const Field& field : fields.fields) {
    const Json& value = member(json, field.metric.name);
    if (field.type == Field::Type::text) {
      item.texts.emplace_back(text_within(value, longest_item_text));
    } else {
      numbers_.push_back(field_value(field.type, value));
    }
  }
}

std::optional<double> FlatReport::number(const FlatItem& item, std::string_view field) const {
  const Field* found = item.fields->find(field);
  return found != nullptr ? number(item, *found) : std::nullopt;
}

std::optional<double> FlatReport::number(const FlatItem& item, const Field& field) const {
  if (field.type == Field::Type::text) return std::nullopt;
  const double value = numbers_[item.first_number + field.slot];
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

void FlatReport::visit(FieldVisitor& visitor) const {
  visit_item(items_.front(), visitor);
  for (const ItemFields& kind : fields_of(resource).subspan(1)) {
    if (!visitor.begin_list(kind.list)) continue;
    for (const FlatItem& item : items_) {
      if (item.fields != &kind) continue;
      visitor.begin_item(item.name, item.status);
      visit_item(item, visitor);
      visitor.end_item();
    }
    visitor.end_list();
  }
}

void FlatReport::visit_item(const FlatItem& item, FieldVisitor& visitor) const {
  for (const Field& field : item.fields->fields) {
    const std::optional<double> value = number(item, field);
    if (field.type == Field::Type::text) {
      visitor.text(field.metric.name, item.texts[field.slot]);
    } else if (field.type == Field::Type::number) {
      visitor.number(field.metric, value);
    } else if (field.type == Field::Type::counter) {
      visitor.counter(field.metric, value ? Count(static_cast<std::uint64_t>(*value)) : std::nullopt);
    } else if (value) {
      visitor.flag(field.metric.name, *value != 0);
    }
  }
}

}  // namespace blomers::reports
