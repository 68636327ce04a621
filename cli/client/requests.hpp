// Calls to a scheduler that may be large, or may reach an older release.
#pragma once

#include <string_view>

#include "wire/client.hpp"

namespace blomers::cli {

/// As `Client::call`, for params that may hold a job file. Large ones are sent in parts.
Json call_in_parts(wire::Client& scheduler, std::string_view method, const Json& params, Seconds timeout);

/// Gives `send` the params with the members of `hints`; and again without, if the scheduler does not know
/// one. So a hint must only narrow or improve the answer.
Json with_hints(const Json& params, const Json& hints, const std::function<Json(const Json&)>& send);

}  // namespace blomers::cli
