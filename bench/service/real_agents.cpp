// Real agents, each in a network namespace on one bridge, enrolled by the command that "blomers invite"
// prints.
#include <fmt/core.h>
#include <unistd.h>

#include <list>
#include <thread>

#include "bench/service/measures.hpp"
#include "core/json.hpp"
#include "wire/client.hpp"

namespace blomers::bench {
namespace {

constexpr const char* bridged_scheduler = "198.18.0.1:7471";

void configure_network(const std::string& commands) {
  require_success(test::run({"ip", "-batch", "-"}, {.input = commands}));
}

test::Launch plugging_in(int number) {
  return {.input = fmt::format("link set lo up\nlink add name eth0 type veth peer name port{} netns {}\nlink "
                               "set eth0 up\naddress add 198.18.{}.{}/16 dev eth0\n",
                               number, ::getpid(), 1 + number / 250, 1 + number % 250)};
}

bool are_idle(const std::list<test::Process>& agents) {
  const auto used = [&] {
    Seconds sum{0};
    for (const test::Process& agent : agents) sum += processor_time(agent.id());
    return sum;
  };
  const Seconds before = used();
  std::this_thread::sleep_for(Seconds{2});
  return used() - before < Seconds{0.2};
}

}  // namespace

void measure_real_agents(int count) {
  const test::ScratchFolder folder;
  configure_network("link add name hub type bridge\naddress add 198.18.0.1/16 dev hub\nlink set hub up\n");
  test::Process scheduler({test::program_path("blomers-scheduler"), "--listen", "0.0.0.0:7471", "--state-dir",
                           folder / "scheduler"});
  scheduler.await_log("listening on ");
  const std::string socket = folder / "scheduler/control.sock";
  const std::string invitation =
      wire::Client(socket).call("invitations.create", {{"uses", count}})["invitation"];

  std::list<test::Process> agents;
  std::string ports;
  for (int i = 0; i < count; ++i) {
    const std::string name = fmt::format("n{}", i);
    agents.emplace_back(
        test::Words{"unshare", "-n", "sh", "-c", R"(ip -batch - && exec "$@")", "-",
                    test::program_path("blomers-agent"), "--name", name, "--state-dir", folder / name},
        plugging_in(i));
    ports += fmt::format("link set port{} master hub up\n", i);
  }
  for (test::Process& agent : agents) agent.await_log("listening on ");
  configure_network(ports);
  std::list<test::Process> joins;
  const Seconds joining = time_of([&] {
    for (const test::Process& agent : agents) {
      joins.emplace_back(test::Words{"nsenter", "--net", "--target", std::to_string(agent.id()),
                                     test::program_path("blomers-agent"), "--join", bridged_scheduler,
                                     invitation, "--state-dir", folder / fmt::format("n{}", joins.size())});
    }
    for (test::Process& join : joins) require_success({join.wait(), join.output(), join.errors()});
    if (!test::eventually([&] { return usable_nodes(socket) == count; }))
      throw Error("not every node became usable");
  });

  // Each new node tests its processor's speed once, and here they all share a machine.
  if (!test::eventually([&] { return are_idle(agents); })) throw Error("the agents stay busy");
  std::vector<Seconds> changes;
  for (const char* change : {"cpu.threshold=90%", "cpu.threshold=91%", "cpu.threshold=92%"}) {
    changes.push_back(time_of([&] {
      require_success(
          test::run({test::program_path("blomers"), "--server", socket, "configure", "--all", change}));
    }));
  }
  test::RawPeer client("127.0.0.1:7471");
  std::vector<Seconds> queries(1000);
  for (Seconds& query : queries) query = time_to_answer(client, test::request_line("nodes.list"));

  fmt::print("{} real agents in namespaces\n", count);
  print_row("  all enrol at once, s", joining.count());
  print_row("  blomers configure --all, slowest of 3, s", percentile_ms(changes, 1) / 1000, "1");
  print_row("  nodes.list of all, median, ms", percentile_ms(queries, 0.5), "2");
  print_row("  nodes.list of all, 99th percentile, ms", percentile_ms(queries, 0.99));
}

}  // namespace blomers::bench
