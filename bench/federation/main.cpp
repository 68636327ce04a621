// Prints the tables of docs/benchmarks/federation.md, which are the same on any machine.
#include <fmt/core.h>

#include <string_view>

#include "simulation/federation/experiment.hpp"
#include "simulation/federation/member.hpp"

namespace blomers::federation::simulator {
namespace {

constexpr int paper_queue = 5;

Outcome run_experiment(const Experiment& experiment, Strategy strategy, int queue) {
  strategy.heartbeat =
      Seconds{600};  // no site fails here, and heartbeats would be most of the simulator's work
  World world(experiment.seed, std::move(strategy), {.max_jobs = queue});
  build_federation(world, experiment);
  return run_jobs(world, experiment);
}

double percent(int part, int whole) {
  return 100.0 * part / whole;
}

void compare_policies() {
  struct Policy {
    std::string_view name;
    Strategy strategy;
    int queue = paper_queue;
  };
  const std::vector<Policy> policies{{"Local", local_policy()},
                                     {"Neighbor-Nego1-Queue5", neighbour_policy(1)},
                                     {"Neighbor-Nego3-Queue10", neighbour_policy(3), 10},
                                     {"Search250-Nego1-Queue5", search_policy(Seconds{0.25}, 1)},
                                     {"blomers, Queue5", {}}};
  fmt::print("| policy | sites | completed, of all jobs | of the runnable | messages a delegated job |\n");
  for (const Policy& policy : policies) {
    for (const int sites : {10, 100, 200}) {
      Outcome sum;
      for (std::uint64_t seed = 1; seed <= (sites == 10 ? 10 : 1); ++seed)
        sum += run_experiment({.seed = seed, .sites = sites}, policy.strategy, policy.queue);
      fmt::print("| {} | {} | {:.1f}% | {:.1f}% | {:.1f} |\n", policy.name, sites,
                 percent(sum.completed, sum.jobs), percent(sum.completed, sum.runnable),
                 sum.messages_per_delegation());
    }
  }
}

void grow() {
  fmt::print(
      "| systems | sites | neighbours | mean distance | completed, of the runnable | messages | hops |\n");
  for (const int systems : {3, 20}) {
    for (const int sites : {125, 250, 500, 1000, 2000}) {
      const Experiment experiment{
          .sites = sites, .systems = systems, .jobs_per_site = 20, .arrivals = Seconds{8640}};
      World world(experiment.seed, {.heartbeat = Seconds{600}}, {.max_jobs = paper_queue});
      build_federation(world, experiment);
      const Topology topology = world.topology();
      const Outcome outcome = run_jobs(world, experiment);
      fmt::print("| {} | {} | {:.1f} | {:.1f} | {:.1f}% | {:.1f} | {:.2f} |\n", systems, sites,
                 topology.mean_neighbours, topology.mean_distance,
                 percent(outcome.completed, outcome.runnable), outcome.messages_per_delegation(),
                 outcome.hops_per_offer());
    }
  }
}

void lose_a_fifth() {
  const Experiment experiment{
      .sites = 1000, .jobs_per_site = 1, .arrivals = Seconds{30}, .job_length = Seconds{20}};
  World world(experiment.seed, {}, {.max_jobs = paper_queue});
  build_federation(world, experiment);
  fmt::print(
      "| jobs submitted | connected | neighbours | mean distance | completed | messages | upkeep a site a "
      "second |\n");
  const auto measure = [&](std::string_view when) {
    const Topology topology = world.topology();
    const Instant start = world.clock.monotonic();
    const Outcome outcome = run_jobs(world, experiment);
    const double site_seconds = (world.clock.monotonic() - start).count() * outcome.jobs;
    fmt::print("| {} | {} | {:.1f} | {:.1f} | {:.1f}% | {:.1f} | {:.1f} |\n", when, topology.connected,
               topology.mean_neighbours, topology.mean_distance, percent(outcome.completed, outcome.runnable),
               outcome.messages_per_delegation(),
               static_cast<double>(outcome.traffic.overlay) / site_seconds);
  };
  measure("before");
  for (int killed = 0; killed < experiment.sites / 5;) {
    Member& member = world.member(world.random.below(experiment.sites));
    killed += static_cast<int>(member.site() != nullptr);
    member.kill();
  }
  measure("in the 30 s after the loss");
  measure("from 90 s after it");
}

}  // namespace
}  // namespace blomers::federation::simulator

int main(int argc, char** argv) {
  using namespace blomers::federation::simulator;
  const std::string_view part = argc == 2 ? argv[1] : "";
  std::ignore = std::setvbuf(stdout, nullptr, _IOLBF, 0);
  if (part == "magate") {
    compare_policies();
  } else if (part == "growth") {
    grow();
  } else if (part == "loss") {
    lose_a_fifth();
  } else {
    fmt::print(stderr, "usage: bench-federation magate | growth | loss\n");
    return 2;
  }
  return 0;
}
