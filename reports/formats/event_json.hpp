// Reads events back from the JSON that json.hpp writes.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/json_fwd.hpp"
#include "reports/event.hpp"

namespace blomers::reports {

/// Nothing if it is malformed, or of a kind or resource that only a later version knows. Texts and lists
/// are cut to a sane length, since they may come from another machine.
std::optional<Event> read_event(const Json& json);

/// Those that can be read, of a result of the method `events`.
std::vector<Event> read_events(const Json& result);

/// A report of processes, or an event's `top`. Throws an InputError.
Processes read_processes(const Json& json);

/// The parameter `kind` of the method `events`. Throws an InputError unless it is "top" or missing.
EventChoice read_event_choice(const Json& params);

std::string event_text(const Event& event);
/// The reverse of `event_text`.
std::optional<Event> parse_event(std::string_view text);

}  // namespace blomers::reports
