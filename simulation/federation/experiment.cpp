#include "simulation/federation/experiment.hpp"

#include <cmath>
#include <set>

#include "simulation/federation/member.hpp"

namespace blomers::federation::simulator {
namespace {

std::string any_system(World& world, const Experiment& experiment) {
  return "os-" + std::to_string(world.random.below(experiment.systems));
}

}  // namespace

Outcome& Outcome::operator+=(const Outcome& other) {
  jobs += other.jobs;
  runnable += other.runnable;
  completed += other.completed;
  delegated += other.delegated;
  traffic.overlay += other.traffic.overlay;
  traffic.search += other.traffic.search;
  traffic.agreement += other.traffic.agreement;
  traffic.offers += other.traffic.offers;
  traffic.offer_hops += other.traffic.offer_hops;
  return *this;
}

double Outcome::messages_per_delegation() const {
  return static_cast<double>(traffic.search + traffic.agreement) / std::max(delegated, 1);
}

double Outcome::hops_per_offer() const {
  return static_cast<double>(traffic.offer_hops) /
         static_cast<double>(std::max<std::int64_t>(traffic.offers, 1));
}

void build_federation(World& world, const Experiment& experiment) {
  constexpr int heartbeats_to_join = 10;
  constexpr int heartbeats_to_settle = 20;
  for (int site = 0; site < experiment.sites; ++site) {
    world.add_site({any_system(world, experiment), world.random.between(64, 128)}, site - 1);
    world.run_for(world.strategy.heartbeat * heartbeats_to_join / experiment.sites);
  }
  world.run_for(world.strategy.heartbeat * heartbeats_to_settle);
}

Outcome run_jobs(World& world, const Experiment& experiment) {
  world.traffic = {};
  const std::size_t earlier_jobs = world.jobs().size();
  std::set<std::string> systems;
  for (int site = 0; site < world.size(); ++site) {
    if (world.member(site).site() == nullptr) continue;
    systems.insert(world.member(site).machine().system);
    for (int i = 0; i < experiment.jobs_per_site; ++i) {
      Job job{site, any_system(world, experiment), world.random.between(1, 5), experiment.job_length};
      world.submit(std::move(job), experiment.arrivals * world.random.unit());
    }
  }
  world.run_for(experiment.arrivals + experiment.job_length * 3);

  Outcome outcome{.traffic = world.traffic};
  for (std::size_t i = earlier_jobs; i < world.jobs().size(); ++i) {
    const Job& job = world.jobs()[i];
    ++outcome.jobs;
    outcome.runnable += static_cast<int>(systems.contains(job.system));
    if (job.outcome != Stage::done) continue;
    ++outcome.completed;
    outcome.delegated += static_cast<int>(job.ran_at != job.home);
  }
  return outcome;
}

Strategy local_policy() {
  return {.rounds = {}, .attempts = 1};
}

Strategy neighbour_policy(int negotiations) {
  return {.rounds = std::vector<Round>(negotiations), .learn = false, .attempts = 1};
}

Strategy search_policy(Seconds wait, int negotiations) {
  constexpr Seconds mean_latency{0.05};
  const Round flood{.hop_limit = static_cast<int>(std::lround(wait / mean_latency)) - 1,
                    .always_forward = true};
  return {.rounds = std::vector(negotiations, flood), .learn = false, .wait = wait, .attempts = 1};
}

}  // namespace blomers::federation::simulator
