#include "wire/http/message.hpp"

#include <Poco/Exception.h>
#include <Poco/Net/HTTPRequest.h>
#include <Poco/Net/HTTPResponse.h>

#include <algorithm>
#include <cstdint>
#include <sstream>
#include <utility>

#include "core/text.hpp"

namespace blomers::http {
namespace {

constexpr std::size_t head_limit = 16 << 10;

Response error_page(int status, const std::string& cause) {
  return {.status = status, .body = cause + '\n'};
}

/// Nothing unless `head` is a request line, header fields of one line each, and an empty line.
std::optional<Poco::Net::HTTPRequest> parse_head(const std::string& head) try {
  std::istringstream input(head);
  Poco::Net::HTTPRequest message;
  message.read(input);
  // Poco skips a line that has no colon, and takes "Origin :" for another field than "Origin:".
  const bool all_read = std::cmp_equal(std::ranges::count(head, '\n'), message.size() + 2);
  const auto has_space = [](const auto& field) {
    return field.first.find_first_of(" \t") != std::string::npos;
  };
  if (!all_read || std::any_of(message.begin(), message.end(), has_space) ||
      !message.getVersion().starts_with("HTTP/1."))
    return std::nullopt;
  return message;
} catch (const Poco::Exception&) {
  return std::nullopt;
}

/// Nothing if it is not a number, or if several differ.
std::optional<std::uint64_t> content_length(const Poco::Net::HTTPRequest& message) {
  const std::string first = message.get("Content-Length", "0");
  for (const auto& [name, value] : message)
    if (equals_ignoring_case(name, "Content-Length") && value != first) return std::nullopt;
  return parse_number<std::uint64_t>(trim(first));
}

Request request_of(const Poco::Net::HTTPRequest& message) {
  constexpr std::string_view bearer = "bearer ";
  const std::string type = message.get("Content-Type", "");
  const std::string authorization = message.get("Authorization", "");
  Request request{.method = message.getMethod(),
                  .path = message.getURI().substr(0, message.getURI().find('?')),
                  .host = std::string(trim(message.get("Host", ""))),
                  .content_type = to_lower(trim(type.substr(0, type.find(';')))),
                  .has_origin = message.has("Origin"),
                  .expects_continue = message.has("Expect")};
  if (to_lower(authorization).starts_with(bearer))
    request.bearer_token = trim(authorization.substr(bearer.size()));
  return request;
}

}  // namespace

struct RequestReader::State {
  Bytes body_limit;
  std::string bytes;  ///< the head so far, and once that is parsed, the body so far
  std::optional<Request> request;
  std::size_t body_length = 0;
};

bool is_request_line(std::string_view line) {
  line = trim(line);
  return line.ends_with(" HTTP/1.1") || line.ends_with(" HTTP/1.0");
}

std::string serialise(const Response& response) {
  return serialise_head(response) + response.body;
}

std::string serialise_head(const Response& response) {
  Poco::Net::HTTPResponse message("HTTP/1.1",
                                  static_cast<Poco::Net::HTTPResponse::HTTPStatus>(response.status));
  message.setContentType(response.content_type);
  message.setContentLength(std::ssize(response.body));
  message.set("X-Content-Type-Options", "nosniff");
  message.set("Cache-Control", "no-store");
  message.set("Connection", "close");
  std::ostringstream head;
  message.write(head);
  return head.str();
}

RequestReader::RequestReader(Bytes body_limit) : state_(std::make_unique<State>(State{body_limit})) {}

RequestReader::~RequestReader() = default;

std::optional<Response> RequestReader::feed(std::string_view bytes) {
  std::string& input = state_->bytes;
  input += bytes;
  if (state_->request) return std::nullopt;
  const std::size_t last_line_end = std::min(input.find("\n\r\n"), input.find("\n\n"));
  if (std::min(last_line_end, input.size()) > head_limit) return error_page(413, "the headers are too large");
  if (last_line_end == std::string::npos) return std::nullopt;

  const std::size_t head_size = input.find('\n', last_line_end + 1) + 1;
  const auto message = parse_head(input.substr(0, head_size));
  if (!message) return error_page(400, "the request line or a header is malformed");
  if (message->has("Transfer-Encoding")) return error_page(411, "send a Content-Length, not chunks");
  const std::optional<std::uint64_t> length = content_length(*message);
  if (!length) return error_page(400, "bad Content-Length");
  if (std::cmp_greater(*length, state_->body_limit.count)) return error_page(413, "the request is too large");
  input.erase(0, head_size);
  state_->body_length = *length;
  state_->request = request_of(*message);
  return std::nullopt;
}

const Request* RequestReader::head() const {
  return state_->request ? &*state_->request : nullptr;
}

bool RequestReader::complete() const {
  return state_->request && size() >= state_->body_length;
}

std::size_t RequestReader::size() const {
  return state_->bytes.size();
}

std::string RequestReader::take_body() {
  state_->bytes.resize(std::exchange(state_->body_length, 0));
  return std::exchange(state_->bytes, {});
}

}  // namespace blomers::http
