#include "wire/http/message.hpp"

#include <fmt/core.h>

#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>

#include "core/text.hpp"

namespace blomers::http {

namespace beast = boost::beast;

/// Keeps the few fields that we use, as Beast finds them.
struct RequestReader::State final : beast::http::basic_parser<true> {
  using Text = beast::string_view;
  using Code = beast::error_code;

  Request request;
  std::string unparsed;
  std::string body;

  void on_request_impl(beast::http::verb, Text method, Text target, int, Code&) override {
    request.method = std::string(method);
    request.path = std::string(target.substr(0, target.find('?')));
  }
  void on_field_impl(beast::http::field field, Text, Text text, Code&) override {
    using enum beast::http::field;
    const std::string_view value(text.data(), text.size());
    constexpr std::string_view bearer = "bearer ";
    if (field == host) request.host = value;
    if (field == content_type) request.content_type = to_lower(trim(value.substr(0, value.find(';'))));
    if (field == origin) request.has_origin = true;
    if (field == expect) request.expects_continue = true;
    if (field == authorization && to_lower(value).starts_with(bearer))
      request.bearer_token = trim(value.substr(bearer.size()));
  }
  std::size_t on_body_impl(Text part, Code&) override {
    body.append(part.data(), part.size());
    return part.size();
  }
  std::size_t on_chunk_body_impl(std::uint64_t, Text, Code&) override { return 0; }
  void on_response_impl(int, Text, int, Code&) override {}
  void on_header_impl(Code&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, Code&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Code&) override {}
  void on_finish_impl(Code&) override {}
};

bool is_request_line(std::string_view line) {
  line = trim(line);
  return line.ends_with(" HTTP/1.1") || line.ends_with(" HTTP/1.0");
}

std::string serialise(const Response& response) {
  const beast::string_view reason = obsolete_reason(beast::http::int_to_status(response.status));
  return fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nX-Content-Type-Options: nosniff\r\n"
      "Cache-Control: no-store\r\nConnection: close\r\n\r\n{}",
      response.status, std::string(reason), response.content_type, response.body.size(), response.body);
}

RequestReader::RequestReader(Bytes body_limit) : state_(std::make_unique<State>()) {
  state_->header_limit(16 << 10);
  state_->body_limit(static_cast<std::uint64_t>(body_limit.count));
}

RequestReader::~RequestReader() = default;

std::optional<Response> RequestReader::feed(std::string_view bytes) {
  std::string& unparsed = state_->unparsed;
  unparsed += bytes;
  beast::error_code code;
  std::size_t used = 0;
  while (!code && used < unparsed.size() && !complete()) {
    used += state_->put(boost::asio::const_buffer(unparsed.data() + used, unparsed.size() - used), code);
    // Beast 1.74 fails an assertion on a last chunk that comes in pieces, so it is given no chunk.
    if (state_->is_header_done() && state_->chunked())
      return Response{.status = 411, .body = "send a Content-Length, not chunks\n"};
  }
  unparsed.erase(0, used);
  if (!code || code == beast::http::error::need_more) return std::nullopt;
  const bool too_large = code == beast::http::error::body_limit || code == beast::http::error::header_limit;
  return Response{.status = too_large ? 413 : 400, .body = code.message() + '\n'};
}

const Request* RequestReader::head() const {
  return state_->is_header_done() ? &state_->request : nullptr;
}

bool RequestReader::complete() const {
  return state_->is_done();
}

std::size_t RequestReader::size() const {
  return state_->unparsed.size() + state_->body.size();
}

std::string RequestReader::take_body() {
  return std::exchange(state_->body, {});
}

}  // namespace blomers::http
