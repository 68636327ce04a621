// HTTP/1.1 messages, one request and response per connection.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/units.hpp"

namespace blomers::http {

struct Request {
  std::string method;
  std::string path;  ///< without any query
  std::string host;
  std::string content_type;
  std::string bearer_token;
  bool has_origin = false;
  bool expects_continue = false;
};

struct Response {
  int status = 200;
  std::string content_type = "text/plain; charset=utf-8";
  std::string body;
};

/// Whether `line` is like "GET /metrics HTTP/1.1".
bool is_request_line(std::string_view line);

std::string serialise(const Response& response);
/// All but the body.
std::string serialise_head(const Response& response);

class RequestReader {
 public:
  explicit RequestReader(Bytes body_limit);
  ~RequestReader();

  /// Takes more of the request. Gives the response to send if it is malformed or too large.
  std::optional<Response> feed(std::string_view bytes);

  /// Null until all headers have arrived.
  const Request* head() const;
  bool complete() const;
  std::size_t size() const;
  std::string take_body();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace blomers::http
