// What a standby costs: the rate of submissions, the first copy, and the time that a failover takes.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <thread>

#include "bench/service/measures.hpp"
#include "core/json.hpp"
#include "tests/support/services/etcd.hpp"
#include "wire/client.hpp"

namespace blomers::bench {
namespace {

bool has_standby_in_step(const test::RunningScheduler& scheduler) {
  try {
    const Json status = scheduler.call("standby.status");
    return member(status, "role") == "primary" && member(member(status, "peer"), "state") == "in step";
  } catch (const wire::RpcError&) {
    return false;
  }
}

double median_of(std::array<double, 3> rates) {
  std::ranges::sort(rates);
  return rates[1];
}

Json small_job(const std::string& name, std::size_t padding = 0) {
  const Json task{{"name", "t"}, {"estimate", "1h"}, {"command", ": " + std::string(padding, 'x')}};
  return {{"key", name}, {"jobs", Json::array({{{"name", name}, {"tasks", Json::array({task})}}})}};
}

void measure_first_copy(int megabytes) {
  const test::RunningScheduler primary;
  for (int i = 0; i < 10 * megabytes; ++i) {
    primary.call("jobs.submit", small_job(std::to_string(i), 99'000));
    primary.call("jobs.cancel", {{"job", i + 1}});
  }
  test::RawPeer client(primary.socket());
  const auto longest_wait_until = [&](const std::function<bool()>& done) {
    Seconds longest{0};
    for (; !done(); std::this_thread::sleep_for(Seconds{0.002}))
      longest = std::max(longest, time_to_answer(client, test::request_line("auth", "{}")));
    return 1000 * longest.count();
  };
  const Instant begun = system_clock().monotonic();
  const test::RunningScheduler standby(standby_flags(primary));
  const double longest = longest_wait_until([&] { return has_standby_in_step(primary); });
  const Instant ended = system_clock().monotonic();
  fmt::print("the first copy of {} MB\n",
             std::filesystem::file_size(primary.state_dir() + "/scheduler.db") / 1'000'000);
  print_row("  until the standby is in step, s", (ended - begun).count());
  print_row("  a client's longest wait meanwhile, ms", longest);
  print_row("  the same in as long a time afterwards, ms",
            longest_wait_until([&] { return system_clock().monotonic() > ended + (ended - begun); }));
}

/// Of a client that was given only the first primary's socket, and repeats a submission until it is accepted.
void measure_failovers(int count) {
  const test::RunningEtcd etcd;
  const test::ScratchFolder folder;
  const std::string settings =
      folder.write("settings.toml", fmt::format("standby.etcd = ['{}']\n", etcd.url()));
  test::RunningScheduler first({"--config", settings});
  test::RunningScheduler second({"--config", settings, "--standby-of", first.socket()});
  wire::Client client(
      {.endpoint = wire::Endpoint::unix_socket(first.socket()), .pair_file = folder / "pair.json"});
  int jobs = 0;
  const auto is_accepted = [&] {
    try {
      client.call("jobs.submit", small_job(std::to_string(jobs)));
    } catch (const wire::RpcError&) {
      return false;
    }
    ++jobs;
    return true;
  };
  const auto outage = [&](bool of_primary, int signal) {
    if (!test::eventually([&] { return has_standby_in_step(first) || has_standby_in_step(second); }) ||
        !is_accepted())
      throw Error("the two are not in step");
    test::RunningScheduler& victim = has_standby_in_step(first) == of_primary ? first : second;
    const Seconds span = time_of([&] {
      signal == SIGKILL ? victim.kill() : victim.process().signal(signal);
      if (!test::eventually(is_accepted)) throw Error("no job was accepted");
    });
    signal == SIGKILL ? victim.start() : victim.process().signal(SIGCONT);
    return span.count();
  };
  fmt::print("until a submission is accepted again, with the default settings; the longest of {}\n", count);
  for (const auto& [what, of_primary, signal] : {std::tuple{"  the primary is killed, s", true, SIGKILL},
                                                 std::tuple{"  the primary is paused, s", true, SIGSTOP},
                                                 std::tuple{"  the standby is killed, s", false, SIGKILL}}) {
    double longest = 0;
    for (int i = 0; i < count; ++i) longest = std::max(longest, outage(of_primary, signal));
    print_row(what, longest, "10");
  }
}

}  // namespace

test::Words standby_flags(const test::RunningScheduler& primary) {
  return {"--standby-of", primary.address(), "--standby-invitation",
          primary.call("standby.invite").at("invitation").get<std::string>()};
}

void await_standby(const test::RunningScheduler& primary) {
  if (!test::eventually([&] { return has_standby_in_step(primary); }))
    throw Error("the standby is not in step");
}

void measure_standby(int count) {
  fmt::print("{} durable submissions of one job each; the standby is on the same disk, over TLS\n", count);
  fmt::print("  each rate is the median of three runs, in turns\n");
  for (const int clients : {1, 16}) {
    std::array<double, 3> alone_rates{};
    std::array<double, 3> paired_rates{};
    for (std::size_t turn = 0; turn < alone_rates.size(); ++turn) {
      alone_rates.at(turn) = submissions_per_second(clients, count, false);
      paired_rates.at(turn) = submissions_per_second(clients, count, true);
    }
    const double alone = median_of(alone_rates);
    const double paired = median_of(paired_rates);
    print_row(fmt::format("  from {} at once, alone, a second", clients), alone);
    print_row("    with a standby, a second", paired);
    print_row("    the share that is left, %", 100 * paired / alone, "50");
  }
  measure_first_copy(std::max(1, count / 25));
  measure_failovers(3);
}

}  // namespace blomers::bench
