// The parts of the agent's benchmark that a shell cannot do; bench/agent/run calls them.
#include <fmt/core.h>

#include <span>
#include <string>

#include "bench/agent/latency.hpp"
#include "bench/agent/store_size.hpp"
#include "tests/support/process.hpp"

int main(int argc, char** argv) {
  using namespace blomers;
  const std::span<char*> words(argv, argc);
  const std::string task = argc > 1 ? words[1] : "";
  if (task == "port" && argc == 3) {
    fmt::print("{}\n",
               test::free_port(std::string(words[2]) == "udp" ? test::Transport::udp : test::Transport::tcp));
  } else if (task == "latency" && argc == 5) {
    bench::print_latencies(std::stoi(words[2]), std::stoi(words[3]), std::stoi(words[4]));
  } else if (task == "store" && argc == 2) {
    bench::print_store_sizes();
  } else {
    fmt::print(stderr,
               "usage: bench-agent port tcp|udp | latency AGENT_PORT GMOND_PORT EXPORTER_PORT | store\n");
    return 2;
  }
}
