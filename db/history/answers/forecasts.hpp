// A node's forecasts. They are made from its history when they are asked for, so they cost nothing
// until then, and a restart loses nothing.
#pragma once

#include <string>
#include <vector>

#include "core/json_fwd.hpp"
#include "db/history/history.hpp"

namespace blomers::history {

struct ForecastRequest {
  std::vector<std::string> series;  ///< if empty: processors, memory, file systems and interfaces
  Seconds horizon{3600};
  int steps = 12;  ///< the periods that the horizon is cut into
};

/// The params of the method "forecast". Throws an InputError.
ForecastRequest read_forecast_request(const Json& params);

/// Its result, as JSON text. Call it on the history's thread.
std::string forecast_reply(History& history, const reports::NodeIdentity& node,
                           const ForecastRequest& request, Timestamp now);

}  // namespace blomers::history
