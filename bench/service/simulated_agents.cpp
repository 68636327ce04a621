// What a crowd of agents costs the scheduler, and how it answers meanwhile.
#include <fmt/core.h>

#include <future>

#include "bench/service/crowd.hpp"
#include "bench/service/measures.hpp"
#include "core/json.hpp"

namespace blomers::bench {
namespace {

constexpr Seconds phase{8};

Json real_reports() {
  test::RunningService agent("blomers-agent", {"--interval", "0.2s", "--set", "processes.interval=1s"});
  Json reports;
  const auto whole = [&] {
    reports = agent.call("snapshot")["resources"];
    return reports["software"].contains("items") && reports["memory"].contains("recent") &&
           reports["processes"].contains("used") && reports["system"].contains("uptime_seconds");
  };
  if (!test::eventually(whole)) throw Error("the real agent gave no whole snapshot");
  return reports;
}

void measure_upkeep(Crowd& crowd, pid_t scheduler, int period, std::string_view target) {
  crowd.seconds_between_reports = period;
  const Seconds before = processor_time(scheduler);
  const std::int64_t sent = crowd.messages_sent;
  const Seconds span = time_of([] { std::this_thread::sleep_for(phase); });
  const double rate = static_cast<double>(crowd.messages_sent - sent) / span.count();
  print_row(fmt::format("  cores, with reports every {} s ({:.0f} messages a second)", period, rate),
            (processor_time(scheduler) - before) / span, target);
}

/// More work than the pool can start at once, in sizes that do not pack evenly.
Json backlog(int nodes) {
  Json jobs = Json::array();
  for (int i = 0; i < 20; ++i) {
    const Json task{{"name", "t"},
                    {"count", std::max(1, nodes / 10)},
                    {"cores", 3 + i % 7},
                    {"estimate", fmt::format("{}m", 10 + 7 * i)}};
    jobs.push_back({{"name", fmt::format("j{}", i)}, {"start", "+1h"}, {"tasks", Json::array({task})}});
  }
  return {{"jobs", jobs}};
}

/// On a fixed timetable, and timed from when each was due: a stall counts against all that it holds up.
std::vector<Seconds> time_small_queries(const std::string& scheduler, int count) {
  constexpr Seconds spacing{0.005};
  test::RawPeer client(scheduler);
  Random random(1);
  std::vector<Seconds> times;
  const Instant start = system_clock().monotonic();
  for (int turn = 0; turn * spacing < phase; ++turn) {
    const std::array requests{
        test::request_line("nodes.list", fmt::format(R"({{"name":"n{}"}})", random.below(count))),
        test::request_line("jobs.get", fmt::format(R"({{"job":"j{}"}})", random.below(20))),
        test::request_line("schedule.status")};
    const Seconds ahead = start + turn * spacing - system_clock().monotonic();
    std::this_thread::sleep_for(ahead);
    times.push_back(std::max(-ahead, Seconds{0}) +
                    time_to_answer(client, requests.at(turn % requests.size())));
  }
  return times;
}

/// Makes a request each second of a phase, on a thread of its own.
std::future<std::vector<Seconds>> time_each_second(const std::string& scheduler,
                                                   std::function<std::string()> request) {
  return std::async(std::launch::async, [scheduler, request = std::move(request)] {
    test::RawPeer client(scheduler);
    std::vector<Seconds> times(static_cast<std::size_t>(phase.count()));
    for (Seconds& time : times) {
      time = time_to_answer(client, request());
      std::this_thread::sleep_for(Seconds{1} - time);
    }
    return times;
  });
}

void measure_queries(test::RunningScheduler& scheduler, int count) {
  scheduler.call("jobs.submit", backlog(count));
  scheduler.call("schedule.status", {{"wait", true}});
  // The search would soon rest, if the queue did not change.
  int submitted = 0;
  const auto one_more_job = [&submitted] {
    return test::request_line(
        "jobs.submit",
        fmt::format(R"({{"jobs":[{{"name":"k{}","tasks":[{{"name":"t","estimate":"1h"}}]}}]}})",
                    ++submitted));
  };
  const pid_t process = scheduler.process().id();
  const Seconds before = processor_time(process);
  auto submissions = time_each_second(scheduler.socket(), one_more_job);
  const std::vector<Seconds> alone = time_small_queries(scheduler.address(), count);
  print_row(fmt::format("  cores, while planning {} tasks", 20 * std::max(1, count / 10)),
            (processor_time(process) - before) / phase);
  print_row("  one node, one job or the plan's status, median, ms", percentile_ms(alone, 0.5));
  print_row("  the same, 99th percentile, ms", percentile_ms(alone, 0.99), "10");
  submissions.get();

  submissions = time_each_second(scheduler.socket(), one_more_job);
  auto listings = time_each_second(scheduler.address(), [] { return test::request_line("nodes.list"); });
  print_row("  the same, while all nodes are listed each second, ms",
            percentile_ms(time_small_queries(scheduler.address(), count), 0.99), "10");
  print_row("  that nodes.list of all, median, ms", percentile_ms(listings.get(), 0.5));
  submissions.get();
}

void measure_scrapes(test::RunningScheduler& scheduler, int count) {
  std::atomic<bool> done = false;
  std::size_t size = 0;
  auto scrapes = std::async(std::launch::async, [&] {
    std::vector<Seconds> times;
    while (!done) {
      test::RawPeer prometheus(scheduler.address());
      prometheus.send("GET /metrics HTTP/1.0\r\n\r\n");
      times.push_back(time_of([&] { size = prometheus.rest().size(); }));
      std::this_thread::sleep_for(Seconds{2} - times.back());
    }
    return times;
  });
  print_row("  the same, while /metrics is scraped every 2 s, ms",
            percentile_ms(time_small_queries(scheduler.address(), count), 0.99), "10");
  done = true;
  print_row("  that scrape, median, ms", percentile_ms(scrapes.get(), 0.5));
  print_row("  its size, MB", static_cast<double>(size) / 1e6);
}

}  // namespace

void measure_simulated_agents(int count) {
  const Json reports = real_reports();
  test::RunningScheduler scheduler;
  const pid_t process = scheduler.process().id();
  Crowd crowd(scheduler, count, reports);
  fmt::print("{} simulated agents over TLS, with {} packages each\n", count,
             reports["software"]["items"].size());
  const Seconds arrival = time_of([&] {
    const auto all_in = [&] {
      std::this_thread::sleep_for(Seconds{1});
      // Inventories come last, and take longest to read.
      return count_in_listing(scheduler.socket(), "packages") == count &&
             usable_nodes(scheduler.socket()) == count;
    };
    if (!test::eventually(all_in, Seconds{180})) throw Error("not every node became usable");
  });
  print_row("  200 dial at a time, until the last is usable, s", arrival.count());
  measure_upkeep(crowd, process, 5, "0.5");
  measure_upkeep(crowd, process, 20, "0.5");
  print_row("  peak memory, MB", peak_megabytes(process), "500");
  measure_queries(scheduler, count);
  print_row("  peak memory with planning, MB", peak_megabytes(process));
  measure_scrapes(scheduler, count);
  print_row("  peak memory with scraping, MB", peak_megabytes(process));
  print_row("  connections lost", crowd.connections_lost);
}

}  // namespace blomers::bench
