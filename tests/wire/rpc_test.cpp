// JSON-RPC over lines: framing, errors, batches and roles.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "tests/support/peer/raw_peer.hpp"
#include "tests/support/process.hpp"
#include "tests/wire/echo_service.hpp"
#include "wire/client.hpp"

namespace blomers::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

RC_GTEST_PROP(Framing, RequestsAreAnsweredInOrderHoweverTheBytesAreCut,
              (const std::vector<std::string>& texts)) {
  const EchoService service;
  std::string bytes;
  for (const std::string& text : texts) {
    std::string line = request_line("echo", dump_json({{"text", text}}));
    line.pop_back();
    bytes += line + *rc::gen::element<std::string>("\n", "\r\n", "\n \n");
  }
  RawPeer peer(service.address);
  for (std::string_view left = bytes; !left.empty();) {
    const std::string_view piece = left.substr(0, *rc::gen::inRange(1, 200));
    peer.send(piece);
    left.remove_prefix(piece.size());
  }
  peer.end_writing();
  for (const std::string& text : texts)
    RC_ASSERT(dump_json(parse_json(peer.line().value())["result"]["text"]) == dump_json(text));
  RC_ASSERT(peer.rest().empty());
}

TEST(Framing, TheLastLineNeedsNoEndAndTheFirstMayHaveAByteOrderMark) {
  const EchoService service;
  RawPeer peer(service.address);
  peer.send(
      "\xEF\xBB\xBF"
      R"({"jsonrpc":"2.0","id":"a","method":"echo","params":{"n":1}})");
  peer.end_writing();
  EXPECT_EQ(peer.rest(), R"({"jsonrpc":"2.0","id":"a","result":{"n":1}})"
                         "\n");
}

TEST(Rpc, EachKindOfBadMessageHasItsCodeAndTheConnectionGoesOn) {
  const EchoService service;
  RawPeer peer(service.address);
  const std::vector<std::pair<std::string, int>> cases{
      {"{not json\n", -32700},
      {std::string("\0\xff\xfe\n", 4), -32700},
      {std::string(65, '[') + std::string(65, ']') + '\n', -32700},
      {"42\n", -32600},
      {"[]\n", -32600},
      {R"({"id":1,"method":"echo"})"
       "\n",
       -32600},
      {R"({"jsonrpc":"2.0","id":{},"method":"echo"})"
       "\n",
       -32600},
      {request_line("ecko"), -32601},
      {request_line("drop", R"({"extra":1})"), -32602},
      {request_line("drop", "[1]"), -32602},
      {request_line("change"), -32001},
      {request_line("echo"), 0}};
  for (const auto& [message, code] : cases) {
    peer.send(message);
    EXPECT_EQ(code_of(peer.line()), code) << message;
  }
}

TEST(Rpc, ABatchIsAnsweredAsOneAndNotificationsNotAtAll) {
  const EchoService service;
  RawPeer peer(service.address);
  const std::string notification = R"({"jsonrpc":"2.0","method":"echo"})";
  peer.send(notification + "\n[" + notification + "]\n[" + notification +
            R"(,1,{"jsonrpc":"2.0","id":7,"method":"echo"}])"
            "\n");
  const Json answers = parse_json(peer.line().value());
  ASSERT_EQ(answers.size(), 2U);
  EXPECT_EQ(answers[0]["error"]["code"], -32600);
  EXPECT_EQ(answers[1]["id"], 7);
  EXPECT_EQ(service.calls, 4);
}

TEST(Rpc, ASlowAnswerHoldsUpNoOtherAndADroppedRequestGetsAnError) {
  const EchoService service;
  RawPeer peer(service.address);
  peer.send(request_line("hold") + request_line("echo", "{}", 2));
  EXPECT_EQ(parse_json(peer.line().value())["id"], 2);
  wire::Client(service.address).call("drop");
  EXPECT_EQ(code_of(peer.line()), -32003);
}

TEST(Rpc, ATokenRaisesTheRoleAndAWrongOneLeavesNone) {
  const EchoService service;
  wire::Client client(service.address);
  EXPECT_EQ(client.call("auth")["role"], "reader");
  EXPECT_EQ(client.call("auth", {{"token", "right"}})["user"], "ada");
  EXPECT_EQ(client.call("change", {{"value", 1}})["value"], 1);
  EXPECT_THAT(
      [&] {
        client.call("change", {{"valeu", 1}});
      },
      ThrowsMessage<InputError>(HasSubstr("did you mean")));
  EXPECT_THROW(client.call("auth", {{"token", "wrong"}}), wire::RpcError);
  EXPECT_THAT([&] { client.call("echo"); }, ThrowsMessage<wire::RpcError>(HasSubstr("no valid identity")));
}

TEST(Rpc, ACallThatIsNotAnsweredTimesOut) {
  const EchoService service;
  wire::Client client(service.address);
  EXPECT_THAT([&] { client.call("hold", nullptr, Seconds{0.01}); },
              ThrowsMessage<wire::RpcError>(HasSubstr("gave no answer")));
  EXPECT_EQ(client.call("drop"), Json::object());
}

TEST(Link, ReconnectsWhenItsServiceRestarts) {
  std::optional<EchoService> service(std::in_place);
  const std::string address = service->address;
  wire::EventLoop loop;
  int openings = 0;
  int losses = 0;
  const wire::Link link(loop, {wire::Endpoint::parse(address, 0)}, wire::client_options(),
                        {[&](wire::Connection&) { ++openings; }, [&](const std::string&) { ++losses; }});
  loop.run_until([&] { return openings == 1; });
  service.reset();
  loop.run_until([&] { return losses == 2; });
  EXPECT_EQ(link.connection(), nullptr);
  service.emplace(wire::Limits{}, nullptr, address);
  loop.run_until([&] { return openings == 2; });
  EXPECT_NE(link.connection(), nullptr);
}

TEST(Endpoint, ResolvesNumbersAndKnowsLoopback) {
  const std::vector<std::pair<std::string, bool>> hosts{
      {"127.0.0.1", true},        {"127.8.9.1", true},         {"::1", true},
      {"::ffff:127.0.0.1", true}, {"0.0.0.0", false},          {"::", false},
      {"192.0.2.1", false},       {"::ffff:192.0.2.1", false}, {"2001:db8::1", false}};
  for (const auto& [host, local] : hosts) {
    const wire::SocketAddress address = wire::numeric_addresses({host, 7}).at(0);
    EXPECT_EQ(address.endpoint().to_string(), (wire::Endpoint{host, 7}.to_string()));
    EXPECT_EQ(address.is_local(), local) << host;
  }
  EXPECT_TRUE(wire::numeric_addresses({"localhost", 7}).empty());
  EXPECT_EQ(wire::resolve({"localhost", 7}).at(0).endpoint().to_string(), "127.0.0.1:7");
}

TEST(Endpoint, ReadsWhatPeopleWrite) {
  const auto shown = [](std::string_view text) { return wire::Endpoint::parse(text, 7).to_string(); };
  EXPECT_EQ(shown(" Head.Example.org \r\n"), "head.example.org:7");
  EXPECT_EQ(shown("[::1]:80"), "[::1]:80");
  EXPECT_EQ(shown("::1"), "[::1]:7");
  EXPECT_TRUE(wire::Endpoint::parse("control.sock", 7).is_unix());
  for (const char* bad : {"", ":80", "a:", "a:65536", "a:-1", "a b", "http://a:80", "[::1"})
    EXPECT_THROW(shown(bad), InputError) << bad;
}

}  // namespace
}  // namespace blomers::test
