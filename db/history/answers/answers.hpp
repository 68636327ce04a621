// The methods that read a history, from their params to their JSON. Agents answer them from their own
// history, and the scheduler from its copy.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "core/json_fwd.hpp"
#include "db/history/history.hpp"

namespace blomers::history {

/// Gives the result as JSON text. Call it on the history's thread.
using Answer = std::function<std::string(History&)>;

struct Method {
  std::string_view name;
  std::string_view params;  ///< their names, separated by spaces
  /// Throws an InputError for bad params.
  Answer (*prepare)(const Json& params, const reports::NodeIdentity& node, Timestamp now);
};

std::span<const Method> methods();

/// The params "from", "to", "resolution" and "points", as a query of no series yet. Throws an InputError.
Query read_range(const Json& params, Timestamp now);

}  // namespace blomers::history
