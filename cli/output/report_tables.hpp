// The agent's results as tables for people, made from their JSON form.
#pragma once

#include <string>

#include "core/json_fwd.hpp"

namespace blomers::cli {

/// Packages are only counted, unless software is all that the snapshot holds.
std::string describe_snapshot(const Json& snapshot);
std::string describe_statistics(const Json& statistics);
std::string describe_series(const Json& list);
std::string describe_history(const Json& history);
std::string describe_events(const Json& events);
/// One event of the kind `top`, in full.
std::string describe_top(const Json& event);
/// A line for each such event.
std::string describe_tops(const Json& events);

}  // namespace blomers::cli
