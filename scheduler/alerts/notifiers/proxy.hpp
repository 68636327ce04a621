// Chooses a proxy for a URL from the environment, by the same rules as curl.
#pragma once

#include <string>

namespace blomers::service {

/// The proxy's URL; empty for a direct connection.
std::string proxy_for(const std::string& scheme, const std::string& host);

}  // namespace blomers::service
