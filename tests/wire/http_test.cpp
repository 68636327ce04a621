// HTTP on the same port, and what keeps web pages out.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "tests/support/peer/raw_peer.hpp"
#include "tests/wire/echo_service.hpp"

namespace blomers::test {
namespace {

const std::string json_type = "Content-Type: application/json\r\n";

std::string http_post(std::string_view fields, std::string_view body = request_line("echo")) {
  return fmt::format("POST /rpc HTTP/1.1\r\n{}Content-Length: {}\r\n\r\n{}", fields, body.size(), body);
}

std::string http_exchange(const EchoService& service, std::string_view request) {
  RawPeer peer(service.address);
  peer.send(request);
  return peer.rest();
}

int http_status(const EchoService& service, std::string_view request) {
  return std::stoi(http_exchange(service, request).substr(9, 3));
}

TEST(Http, ServesPagesAndCallsByRole) {
  const EchoService service;
  EXPECT_THAT(http_exchange(service, "GET /page?x=1 HTTP/1.1\r\nHost: localhost:1\r\n\r\n"),
              testing::EndsWith("\r\n\r\ntext\n"));
  EXPECT_EQ(http_status(service, "GET /none HTTP/1.0\r\n\r\n"), 404);
  EXPECT_EQ(http_status(service, "GET /secret HTTP/1.0\r\n\r\n"), 401);
  EXPECT_EQ(http_status(service, "GET /secret HTTP/1.0\r\nauthorization: BEARER right\r\n\r\n"), 200);
  EXPECT_THAT(http_exchange(service, http_post(json_type, request_line("change"))),
              testing::HasSubstr("-32001"));
  EXPECT_THAT(http_exchange(service,
                            http_post(json_type + "Authorization: Bearer right\r\n", request_line("change"))),
              testing::EndsWith("\"result\":{}}\n"));
  EXPECT_EQ(http_status(service, http_post("Content-Type: Application/JSON; charset=utf-8\r\n",
                                           R"({"jsonrpc":"2.0","method":"echo"})")),
            204);
}

TEST(Http, SendsALongPageFromAnotherThreadWholeAndOutlivesAReaderThatLeaves) {
  const EchoService service;
  const std::string request = "GET /long HTTP/1.0\r\n\r\n";
  RawPeer(service.address).send(request);
  RawPeer finished_writing(service.address);
  finished_writing.send(request);
  finished_writing.end_writing();
  for (const std::string& response : {http_exchange(service, request), finished_writing.rest()})
    EXPECT_TRUE(response.ends_with("\r\n\r\n" + std::string(9 << 20, 'x') + "end"));
}

TEST(Http, NothingThatAWebPageCanSendReachesAMethod) {
  const EchoService service;
  const std::vector<std::pair<std::string, int>> cases{
      {http_post("Content-Type: text/plain\r\n", '\n' + request_line("echo")), 415},
      {http_post("Content-Type: application/x-www-form-urlencoded\r\n"), 415},
      {http_post("Content-Type: text/plain; application/json\r\n"), 415},
      {http_post(""), 415},
      {http_post(json_type + "Origin: http://page.example\r\n"), 403},
      {http_post(json_type + "Origin: null\r\n"), 403},
      {http_post(json_type + "Host: rebound.example:7471\r\n"), 403},
      {"GET /page HTTP/1.1\r\nHost: 127.0.0.1.rebound.example\r\n\r\n", 403},
      {"GET /page HTTP/1.1\r\nHost: localhost.rebound.example\r\n\r\n", 403},
      {"OPTIONS /rpc HTTP/1.1\r\n\r\n" + request_line("echo"), 405}};
  for (const auto& [request, status] : cases) EXPECT_EQ(http_status(service, request), status) << request;
  EXPECT_EQ(service.calls, 0);
}

TEST(Http, RefusesWhatIsMalformedOrTooLarge) {
  const EchoService service({.message = kibibytes(128)});
  EXPECT_EQ(http_status(service, "GET / HTTP/1.1\r\nno colon\r\n\r\n"), 400);
  EXPECT_EQ(http_status(service, "GET / HTTP/1.1\r\nOrigin : null\r\n\r\n"), 400);
  EXPECT_EQ(http_status(service, "GET / x HTTP/1.1\r\n\r\n"), 400);
  EXPECT_EQ(http_status(service, http_post(json_type + "Content-Length: 1\r\n")), 400);
  EXPECT_EQ(http_status(service, "POST / HTTP/1.1\r\nContent-Length: -1\r\n\r\n"), 400);
  EXPECT_EQ(http_status(service, "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r"), 411);
  EXPECT_EQ(http_status(service, "GET / HTTP/1.1\r\nX: " + std::string(20'000, 'x')), 413);
  EXPECT_EQ(http_status(service, http_post(json_type, std::string(1 << 20, ' '))), 413);
}

TEST(Http, LetsAClientThatAsksFirstContinue) {
  const EchoService service;
  RawPeer peer(service.address);
  peer.send("POST / HTTP/1.1\r\n" + json_type + "Expect: 100-continue\r\nContent-Length: 2\r\n\r\n");
  EXPECT_EQ(peer.line(), "HTTP/1.1 100 Continue\r");
  peer.send("[]");
  EXPECT_THAT(peer.rest(), testing::HasSubstr("-32600"));
}

RC_GTEST_PROP(Http, ARequestIsReadWholeHoweverTheBytesAreCut, (const std::string& body)) {
  const std::string bytes = http_post(json_type, body);
  http::RequestReader reader(mebibytes(1));
  for (std::string_view left = bytes; !left.empty();) {
    RC_ASSERT(!reader.complete());
    const std::string_view piece = left.substr(0, *rc::gen::inRange(1, 20));
    RC_ASSERT(!reader.feed(piece).has_value());
    left.remove_prefix(piece.size());
  }
  RC_ASSERT(reader.complete());
  RC_ASSERT(reader.take_body() == body);
}

}  // namespace
}  // namespace blomers::test
