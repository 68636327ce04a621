// Cuts usage into hours of local time, and names the periods that those fall in.
#pragma once

#include <vector>

#include "db/journal/usage_store.hpp"

namespace blomers::service {

enum class UsagePeriod { hour, day, week, month, year };

Timestamp start_of_hour(Timestamp time);

/// "2027-01-31 18:00", "2027-01-31", "2027-W04", "2027-01" or "2027", which sort in order of time.
std::string period_name(Timestamp time, UsagePeriod period);

/// Shares `whole`, which began at its `hour` and lasted `span`, among the hours that it touched. The attempt
/// itself counts in the last.
std::vector<db::UsageRow> split_by_hour(const db::UsageRow& whole, Seconds span);

}  // namespace blomers::service
