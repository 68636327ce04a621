// Protects a service against cross-site request forgery and DNS rebinding.
#pragma once

#include <optional>

#include "wire/http/message.hpp"

namespace blomers::http {

/// The response that refuses `request`, unless it is a GET, or a POST of JSON to "/" or "/rpc", that
/// no web page could have sent. `secure` says whether it came under TLS.
std::optional<Response> check_request(const Request& request, bool secure);

}  // namespace blomers::http
