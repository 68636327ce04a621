// A job's expected end as JSON, and in the words that every view uses.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/json_fwd.hpp"
#include "planner/model/conversion/plan_record.hpp"
#include "reports/formats/json_writer.hpp"

namespace blomers::explain {

/// Eight jobs in ten end between `optimistic` and `cautious`.
struct ExpectedEnd {
  Timestamp optimistic;
  Timestamp expected;
  Timestamp cautious;
  model::Basis basis = model::Basis::estimate;

  /// If not, the times are only what the plan assumes.
  bool is_estimated() const { return basis > model::Basis::time_limit; }
};

/// Nothing if a task is unplaced.
std::optional<ExpectedEnd> expected_end_of(const model::PlannedJob& job, Timestamp origin);
/// Of two jobs together.
ExpectedEnd later_of(const ExpectedEnd& a, const ExpectedEnd& b);

/// As members of a job's summary. An older scheduler, and another site, give no range.
void put_expected_end(const ExpectedEnd& end, reports::JsonWriter& job);
std::optional<ExpectedEnd> expected_end_in(const Json& job);

/// "none", "time-limit", "estimate", "other-tasks" or "runs".
std::string_view basis_name(model::Basis basis);
/// Completes "it rests on ".
std::string_view describe(model::Basis basis);

/// The time left: "20s to 35s", or "5m" if it is certain. The wider the range, the rounder its ends.
std::string range_text(const ExpectedEnd& end, Timestamp now);
/// "2027-01-31 19:00", with seconds only if they mean something.
std::string clock_text(const ExpectedEnd& end);
/// "should end in 20s to 35s, at about 2027-01-31 19:00:25", or "has no estimate yet".
std::string describe(const ExpectedEnd& end, Timestamp now);

}  // namespace blomers::explain
