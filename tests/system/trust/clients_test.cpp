// Slow, idle, flooding and malformed clients, all at once, at the real limits.
#include <fmt/core.h>

#include <list>

#include "core/random.hpp"
#include "tests/support/peer/raw_peer.hpp"
#include "tests/system/trust/site.hpp"
#include "wire/server.hpp"

namespace blomers::test {
namespace {

Bytes peak_memory(Process& process) {
  const std::string status = read_file(fmt::format("/proc/{}/status", process.id()), mebibytes(1));
  return kibibytes(std::stoll(status.substr(status.find("VmHWM:") + 6)));
}

void send_rubbish(const std::string& address) {
  Random random(1);
  for (const char* start : {"", "\x16\x03\x01", "POST / HTTP/1.1\r\n", "{\"jsonrpc\":"}) {
    std::string bytes = start;
    while (bytes.size() < 4096) bytes += static_cast<char>(random.next());
    RawPeer peer(address);
    peer.send(bytes);
    peer.end_writing();
    EXPECT_THAT(peer.rest(), Not(HasSubstr("\"result\"")));
  }
  RawPeer nested(address);
  nested.send(std::string(500'000, '[') + '\n');
  EXPECT_THAT(nested.line().value(), HasSubstr("nested deeper than the limit"));
}

/// `hoarders` each send an unfinished message of this `size`, which is just within the limit.
void besiege(RunningService& service, int idlers, int hoarders, Bytes size, Bytes most_growth) {
  wire::raise_descriptor_limit();
  wire::Client bystander(service.socket());
  const Json listed = bystander.call("nodes.list");
  const Bytes before = peak_memory(service.process());
  std::list<RawPeer> peers;
  for (int i = 0; i < idlers; ++i)
    peers.emplace_back(service.address()).send(i % 2 == 0 ? "" : "{\"jsonrpc\"");
  const std::string flood = repeated(request_line("nodes.list"), 5000);
  for (int i = 0; i < 2; ++i) peers.emplace_back(service.address()).offer(flood);
  send_rubbish(service.address());
  const std::string unfinished(size.count, ' ');
  for (int i = 0; i < hoarders; ++i) {
    peers.emplace_back(service.address()).send(unfinished);
    if (i % 8 != 0) continue;
    ASSERT_EQ(wire::Client(service.address()).call("nodes.list", nullptr, patience), listed);
  }
  EXPECT_TRUE(eventually([&] { return std::ranges::any_of(peers, &RawPeer::was_cut_off); }));
  EXPECT_EQ(bystander.call("nodes.list", nullptr, patience), listed);
  if (!is_sanitized()) {  // whose own bookkeeping takes far more
    EXPECT_LT(peak_memory(service.process()).count, before.count + most_growth.count);
  }
  EXPECT_EQ(service.process().stop(), 0);
}

TEST(BadClients, LeaveTheSchedulerServingInBoundedMemory) {
  RunningScheduler scheduler;
  besiege(scheduler, 500, 18, mebibytes(30), mebibytes(400));
}

TEST(BadClients, LeaveTheAgentServingInBoundedMemory) {
  Machine agent("n1");
  besiege(agent, 1200, 200, kibibytes(1000), mebibytes(100));
}

}  // namespace
}  // namespace blomers::test
