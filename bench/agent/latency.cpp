#include "bench/agent/latency.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <vector>

#include "core/clock.hpp"
#include "core/error.hpp"
#include "core/file.hpp"
#include "wire/net/endpoint.hpp"

namespace blomers::bench {
namespace {

struct Peer {
  int port;
  std::string_view request;
  std::string_view proof;  ///< that the answer holds real values
  bool ends_at_line;       ///< or else when the peer closes
  std::vector<double> milliseconds;
};

void ask(Peer& peer) {
  const wire::SocketAddress address = wire::numeric_addresses({"127.0.0.1", peer.port}).at(0);
  const Instant start = system_clock().monotonic();
  const FileDescriptor link(socket(AF_INET, SOCK_STREAM, 0));
  if (connect(link.get(), address.get(), address.size) != 0 || !write_all(link.get(), peer.request))
    throw_errno("cannot ask");
  std::string answer;
  std::array<char, 16'384> bytes{};
  while (!peer.ends_at_line || !answer.ends_with('\n')) {
    const ssize_t count = read(link.get(), bytes.data(), bytes.size());
    if (count <= 0) break;
    answer.append(bytes.data(), count);
  }
  peer.milliseconds.push_back((system_clock().monotonic() - start).count() * 1000);
  if (answer.find(peer.proof) == std::string::npos)
    throw Error(fmt::format("no {} in the answer", peer.proof));
}

}  // namespace

void print_latencies(int agent, int gmond, int exporter) {
  std::array<Peer, 3> peers{{{agent,
                              "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"snapshot\",\"params\":{"
                              "\"resources\":[\"cpu\",\"memory\"]}}\n",
                              "available_bytes", true},
                             {gmond, "", "mem_free", false},
                             {exporter, "GET /metrics?collect[]=cpu&collect[]=meminfo HTTP/1.0\r\n\r\n",
                              "node_memory_MemFree", false}}};
  // In turns, so that other work on the machine falls on all alike.
  for (int round = 0; round < 301; ++round) {
    for (Peer& peer : peers) ask(peer);
  }
  for (Peer& peer : peers) {
    std::ranges::sort(peer.milliseconds);
    fmt::print("{:.3f} ", peer.milliseconds[peer.milliseconds.size() / 2]);
  }
  fmt::print("\n");
}

}  // namespace blomers::bench
