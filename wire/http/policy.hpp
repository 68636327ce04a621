// Keeps a web page in the user's browser from using a service on the user's behalf.
#pragma once

#include <optional>

#include "wire/http/message.hpp"

namespace blomers::http {

/// The response that refuses `request`, unless it is a GET, or a POST of JSON to "/" or "/rpc", that
/// no web page could have sent. `secure` says whether it came under TLS.
std::optional<Response> refusal_of(const Request& request, bool secure);

}  // namespace blomers::http
