// The JSON form of reports and events, as docs/reference/agent-protocol.md gives it.
#pragma once

#include "reports/event.hpp"
#include "reports/formats/json_writer.hpp"
#include "reports/statistics.hpp"

namespace blomers::reports {

class FlatReport;

// These write a whole object.
void write_json(JsonWriter& json, const FlatReport& report);
void write_json(JsonWriter& json, const Report& report);
void write_json(JsonWriter& json, const Event& event);
void write_json(JsonWriter& json, const NodeIdentity& node, const StatisticalReport& report);

// These add members to an open object.
void write_members(JsonWriter& json, const NodeIdentity& node);
void write_members(JsonWriter& json, const Series& series);

}  // namespace blomers::reports
