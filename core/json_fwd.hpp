// Names the JSON type for headers, without the cost of its definition.
#pragma once

#include <nlohmann/json_fwd.hpp>

namespace blomers {

using Json = nlohmann::json;

}  // namespace blomers
