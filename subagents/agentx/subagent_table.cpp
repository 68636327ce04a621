#include "subagents/agentx/subagent_table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "subagents/smi/conventions.hpp"

namespace blomers::snmp {
namespace {

using subagents::SubagentSettings;

enum SubagentColumn : std::uint32_t {
  node_column = 2,
  enabled_column = 10,
  fixed_interval_column,
  steps_column,
  sensitivity_column,
  threshold_column
};

Oid subagent_entry() {
  return blomers_oid({2, 1});
}

Value as_milliseconds(Seconds span) {
  return as_gauge(span.count(), 1000);
}

Value as_steps(const std::vector<Seconds>& steps) {
  std::string text;
  for (const Seconds step : steps) text += fmt::format("{}{}s", text.empty() ? "" : " ", step.count());
  return as_text(text);
}

bool is_interval(Seconds span) {
  return span >= subagents::shortest_interval && span <= subagents::longest_interval;
}

ErrorStatus write_steps(std::string_view text, std::vector<Seconds>& steps) {
  if (text.size() > 255) return ErrorStatus::wrong_length;
  steps.clear();
  try {
    for (const std::string_view word : split(text, " ,")) steps.push_back(parse_duration(word));
  } catch (const InputError&) {
    return ErrorStatus::wrong_value;
  }
  const bool rising = std::ranges::adjacent_find(steps, std::greater_equal()) == steps.end();
  const bool valid = !steps.empty() && rising && std::ranges::all_of(steps, is_interval);
  return valid ? ErrorStatus::none : ErrorStatus::wrong_value;
}

ErrorStatus write_column(std::uint32_t column, const Value& value, SubagentSettings& settings) {
  const Type type = column == enabled_column ? Type::integer
                    : column == steps_column ? Type::octets
                                             : Type::gauge;
  if (value.type != type) return ErrorStatus::wrong_type;
  const auto number = static_cast<double>(value.number);
  bool valid = false;
  switch (column) {
    case enabled_column:
      valid = number == 1 || number == 2;
      settings.enabled = number == 1;
      break;
    case fixed_interval_column:
      valid = number == 0 || is_interval(Seconds{number / 1000});
      settings.polling.fixed = number == 0 ? std::nullopt : std::optional(Seconds{number / 1000});
      break;
    case steps_column:
      return write_steps(value.text, settings.polling.steps);
    case sensitivity_column:
      valid = number > 0 && number <= whole_share;
      settings.polling.sensitivity = number / whole_share;
      break;
    default:
      valid = number <= whole_share;
      settings.threshold = number == 0 ? std::nullopt : std::optional(number / whole_share);
  }
  return valid ? ErrorStatus::none : ErrorStatus::wrong_value;
}

}  // namespace

Table subagent_table(const std::vector<SubagentRow>& rows) {
  using Row = SubagentRow;
  const std::vector<Column<Row>> columns{
      [](const Row& r) { return as_text(r.node); },
      [](const Row& r) { return as_status(r.report ? r.report->status : reports::Status::absent); },
      [](const Row& r) { return r.report ? as_text(r.report->error) : Value{}; },
      [](const Row& r) { return r.report ? as_date(r.report->time) : Value{}; },
      [](const Row& r) { return r.report ? as_milliseconds(r.report->interval) : Value{}; },
      [](const Row& r) { return r.report ? as_counter(r.report->health.samples) : Value{}; },
      [](const Row& r) { return r.report ? as_counter(r.report->health.failures) : Value{}; },
      [](const Row& r) { return r.report ? as_gauge(r.report->health.duration.count(), 1e6) : Value{}; },
      [](const Row& r) { return as_truth(r.settings.enabled); },
      [](const Row& r) { return as_milliseconds(r.settings.polling.fixed.value_or(Seconds{0})); },
      [](const Row& r) { return as_steps(r.settings.polling.steps); },
      [](const Row& r) { return as_share(r.settings.polling.sensitivity); },
      [](const Row& r) { return as_share(r.settings.threshold.value_or(0)); },
  };
  std::vector<std::uint32_t> indexes;
  indexes.reserve(rows.size());
  for (const Row& row : rows) indexes.push_back(number_of(row.resource));
  return {blomers_oid({2}), rows, indexes, columns};
}

std::vector<Oid> subagent_cells(reports::Resource resource) {
  std::vector<Oid> cells;
  for (std::uint32_t column = node_column; column <= threshold_column; ++column) {
    cells.push_back(below(subagent_entry(), {column, number_of(resource)}));
  }
  return cells;
}

ErrorStatus write_setting(const Varbind& varbind, const std::vector<reports::Resource>& served,
                          reports::PerResource<SubagentSettings>& settings) {
  const Oid entry = subagent_entry();
  const Oid& name = varbind.name;
  const std::uint32_t column = is_within(name, entry) && name != entry ? name[entry.size()] : 0;
  if (column < enabled_column || column > threshold_column) return ErrorStatus::not_writable;
  const auto resource = std::ranges::find(served, name.back(), number_of);
  if (name.size() != entry.size() + 2 || resource == served.end()) return ErrorStatus::no_creation;
  const ErrorStatus status = write_column(column, varbind.value, settings[*resource]);
  const bool has_no_share = *resource == reports::Resource::software || *resource == reports::Resource::gpu;
  return status == ErrorStatus::none && has_no_share && settings[*resource].threshold
             ? ErrorStatus::wrong_value
             : status;
}

}  // namespace blomers::snmp
