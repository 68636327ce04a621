// Each of the limits, set low enough to reach quickly.
#include <gmock/gmock.h>

#include <algorithm>
#include <list>

#include "tests/support/folder.hpp"
#include "tests/support/peer/raw_peer.hpp"
#include "tests/support/process.hpp"
#include "tests/wire/echo_service.hpp"
#include "wire/client.hpp"

namespace blomers::test {
namespace {

std::string echo_of_size(std::size_t size) {
  return request_line("echo", dump_json({{"text", std::string(size, 'x')}}));
}

TEST(Limits, TheRefusalOfALargeMessageReachesAPeerThatIsStillSending) {
  const EchoService service({.message = kibibytes(128)});
  RawPeer peer(service.address);
  peer.send(echo_of_size(100'000));
  EXPECT_EQ(code_of(peer.line()), 0);
  peer.send(std::string(4 << 20, 'x'));
  EXPECT_EQ(code_of(peer.line()), -32004);
  EXPECT_EQ(peer.rest(), "");
}

TEST(Limits, AnUnprivilegedPeerMaySendLess) {
  const EchoService service;
  RawPeer peer(service.address);
  peer.send(request_line("auth", R"({"token":"wrong"})") + echo_of_size(100'000));
  EXPECT_EQ(code_of(peer.line()), -32001);
  EXPECT_EQ(code_of(peer.line()), -32004);
}

TEST(Limits, TooManyValuesOrRequestsAreRefusedBeforeAnyIsServed) {
  const EchoService service({.values = 100, .batch = 3});
  RawPeer peer(service.address);
  peer.send(request_line("echo", dump_json({{"list", std::vector(100, 0)}})));
  EXPECT_EQ(code_of(peer.line()), -32700);
  peer.send(dump_json(std::vector(4, parse_json(request_line("echo")))) + '\n');
  EXPECT_EQ(code_of(peer.line()), -32004);
  EXPECT_EQ(service.calls, 0);
}

TEST(Limits, ABatchStopsOnceItsAnswersAreTooLarge) {
  const EchoService service;
  RawPeer peer(service.address);
  peer.send(dump_json(std::vector(1000, parse_json(request_line("large")))) + '\n');
  peer.end_writing();
  EXPECT_TRUE(peer.rest().ends_with("the rest are left out\"}}]\n"));
  EXPECT_EQ(service.calls, 64);
}

TEST(Limits, AFastPeerIsMadeToWaitAndLosesNothing) {
  const EchoService service({.requests_per_second = 100});
  RawPeer peer(service.address);
  const Instant start = system_clock().monotonic();
  peer.send(repeated(request_line("echo"), 150));
  for (int i = 0; i < 150; ++i) ASSERT_EQ(code_of(peer.line()), 0);
  EXPECT_GT(system_clock().monotonic() - start, Seconds{0.45});  // a second's worth comes at once
}

TEST(Limits, OnlySoManyRequestsAreInProgress) {
  const EchoService service({.unanswered = 3});
  RawPeer peer(service.address);
  peer.send(repeated(request_line("hold"), 5));
  ASSERT_TRUE(eventually([&] { return service.calls >= 3; }));
  wire::Client other(service.address);
  other.call("auth");
  EXPECT_EQ(service.calls, 3);
  other.call("drop");
  EXPECT_TRUE(eventually([&] { return service.calls == 5; }));
}

TEST(Limits, APeerThatDoesNotReadGetsNoMoreAnswersUntilItDoes) {
  const ScratchFolder folder;
  const EchoService service({}, nullptr, folder / "echo.sock");
  RawPeer peer(service.address);
  peer.send(repeated(request_line("large"), 20));
  ASSERT_TRUE(eventually([&] { return service.calls > 0; }));
  wire::Client other(service.address);
  for (int turn = 0; turn < 20; ++turn) other.call("auth");
  EXPECT_LT(service.calls, 5);
  peer.end_writing();
  EXPECT_EQ(std::ranges::count(peer.rest(), '\n'), 20);
}

TEST(Limits, WhoeverHoldsMostMemoryIsCutOff) {
  const EchoService service({.buffered = mebibytes(1)});
  RawPeer modest(service.address);
  const std::string request = echo_of_size(1000);
  modest.send(request.substr(0, 900));
  RawPeer greedy(service.address);
  greedy.send(std::string(2 << 20, 'x'));
  EXPECT_EQ(greedy.rest(), "");
  modest.send(request.substr(900));
  EXPECT_EQ(code_of(modest.line()), 0);
}

TEST(Limits, APeerThatTricklesBytesCountsAsIdle) {
  const EchoService service({.idle = Seconds{0.2}});
  const RawPeer silent(service.address);
  RawPeer slow(service.address);
  EXPECT_TRUE(eventually([&] { return !slow.send(" ") && silent.was_cut_off(); }));
}

TEST(Limits, AFloodOfConnectionsDisplacesOnlyItself) {
  const EchoService service({.connections = 8});
  RawPeer known(service.address);
  known.send(request_line("auth", R"({"token":"right"})"));
  ASSERT_EQ(code_of(known.line()), 0);
  std::list<RawPeer> flood;
  for (int i = 0; i < 50; ++i) flood.emplace_back(service.address);
  EXPECT_EQ(wire::Client(service.address).call("auth")["role"], "reader");
  EXPECT_TRUE(eventually([&] { return std::ranges::count_if(flood, &RawPeer::was_cut_off) == 44; }));
  known.send(request_line("change"));
  EXPECT_EQ(code_of(known.line()), 0);
}

TEST(Limits, WithoutTlsOnlyLoopbackIsServed) {
  EXPECT_THROW(EchoService({}, nullptr, "0.0.0.0:0"), InputError);
}

}  // namespace
}  // namespace blomers::test
