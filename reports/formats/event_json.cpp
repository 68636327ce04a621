#include "reports/formats/event_json.hpp"

#include <algorithm>

#include "core/encoding.hpp"
#include "core/error.hpp"
#include "core/json.hpp"
#include "reports/formats/json.hpp"

namespace blomers::reports {
namespace {

constexpr std::size_t longest_item = 4096;
constexpr std::size_t longest_consumer_name = 100;
constexpr std::size_t most_consumers = 16;

std::string cut_text(const Json& object, std::string_view key, std::size_t longest) {
  return std::string(utf8_prefix(optional_member<std::string>(object, key).value_or(""), longest));
}

/// The member `key` as a `Quantity`, which is made from a `Number`.
template <class Quantity, class Number = double>
std::optional<Quantity> quantity_in(const Json& object, std::string_view key) {
  const std::optional<Number> number = optional_member<Number>(object, key);
  if (!number) return std::nullopt;
  if (*number < 0) refuse_member(key, "at least 0");
  return Quantity{*number};
}

std::vector<Consumer> consumers_in(const Json& list) {
  std::vector<Consumer> consumers;
  for (const Json& json : list) {
    if (consumers.size() == most_consumers) break;
    consumers.push_back({.name = cut_text(json, "name", longest_consumer_name),
                         .user = cut_text(json, "user", longest_consumer_name),
                         .program = cut_text(json, "program", longest_consumer_name),
                         .pid = optional_member<int>(json, "pid"),
                         .processes = optional_member<int>(json, "processes").value_or(0),
                         .blocked = optional_member<int>(json, "blocked").value_or(0),
                         .used = quantity_in<double>(json, "used"),
                         .cores = quantity_in<double>(json, "cores"),
                         .memory = quantity_in<Bytes, std::int64_t>(json, "memory_bytes"),
                         .read_rate = quantity_in<BytesPerSecond>(json, "read_bytes_per_second"),
                         .write_rate = quantity_in<BytesPerSecond>(json, "write_bytes_per_second")});
  }
  return consumers;
}

}  // namespace

Processes read_processes(const Json& json) {
  if (!json.is_object()) refuse_member("top", "an object");
  return {optional_member<int>(json, "count"), quantity_in<Seconds>(json, "seconds"),
          quantity_in<double>(json, "used"), consumers_in(member(json, "items")),
          consumers_in(member(json, "users"))};
}

std::optional<Event> read_event(const Json& json) {
  try {
    const auto* kind = std::ranges::find(event_kind_names, required_member<std::string>(json, "kind"));
    if (kind == event_kind_names.end()) return std::nullopt;
    Event event{.kind = static_cast<EventKind>(kind - event_kind_names.begin()),
                .time = from_unix_seconds(required_member<double>(json, "time")),
                .node = cut_text(json, "node", longest_item),
                .resource = parse_resource(required_member<std::string>(json, "resource")),
                .item = cut_text(json, "item", longest_item),
                .value = optional_member<double>(json, "value").value_or(0),
                .threshold = optional_member<double>(json, "threshold").value_or(0)};
    if (event.kind == EventKind::top)
      event.top = std::make_shared<const Processes>(read_processes(member(json, "top")));
    return event;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::vector<Event> read_events(const Json& result) {
  std::vector<Event> events;
  for (const Json& json : member(result, "events")) {
    if (auto event = read_event(json)) events.push_back(*std::move(event));
  }
  return events;
}

EventChoice read_event_choice(const Json& params) {
  const auto kind = optional_member<std::string>(params, "kind");
  if (kind && *kind != name_of(EventKind::top))
    refuse_member("kind", R"("top", or left out for all other kinds)");
  return kind ? EventChoice::top : EventChoice::ordinary;
}

std::string event_text(const Event& event) {
  JsonWriter json;
  write_json(json, event);
  return json.take();
}

std::optional<Event> parse_event(std::string_view text) {
  try {
    return read_event(parse_json(text));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace blomers::reports
