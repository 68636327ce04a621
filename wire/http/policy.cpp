#include "wire/http/policy.hpp"

#include "core/text.hpp"

namespace blomers::http {
namespace {

bool names_loopback(std::string_view host) {
  if (host.starts_with("[::1]")) return true;
  const std::string name = to_lower(host.substr(0, host.find(':')));
  return name == "localhost" ||
         (name.starts_with("127.") && name.find_first_not_of("0123456789.") == std::string::npos);
}

}  // namespace

std::optional<Response> check_request(const Request& request, bool secure) {
  if (request.has_origin) return Response{.status = 403, .body = "requests from web pages are refused\n"};
  // After DNS rebinding, a page sends no Origin with a GET, but its own name as the Host.
  if (!secure && !request.host.empty() && !names_loopback(request.host)) {
    return Response{.status = 403, .body = "without TLS, the host must be localhost or a loopback address\n"};
  }
  if (request.method == "GET") return std::nullopt;
  if (request.method != "POST") return Response{.status = 405, .body = "use GET or POST\n"};
  if (request.path != "/" && request.path != "/rpc") return Response{.status = 404, .body = "POST to /rpc\n"};
  // A form cannot have this type, and a script cannot send it without a CORS preflight.
  if (request.content_type != "application/json") {
    return Response{.status = 415, .body = "send Content-Type: application/json\n"};
  }
  return std::nullopt;
}

}  // namespace blomers::http
