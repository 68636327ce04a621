// A discrete-event simulation of a network of sites, each running the real negotiation.
#pragma once

#include <memory>

#include "scheduler/federation/negotiation/site.hpp"

namespace blomers::federation::simulator {

class Member;

/// A site's one machine.
struct Machine {
  std::string system;
  int cores = 1;
};

/// A job, with all that really became of it, which no site knows.
struct Job {
  int home = 0;
  std::string system;
  int cores = 1;
  Seconds length{0};
  std::optional<Timestamp> deadline;

  bool cancelled = false;        ///< by its user
  std::optional<Stage> outcome;  ///< as its home site knows it
  int queues = 0;                ///< the sites whose queues hold it now
  int peak_queues = 0;
  int completions = 0;
  int ran_at = -1;
  Timestamp ended;
};

/// Chances are for each message, or each write to a site's store.
struct Faults {
  double loss = 0;
  double repeat = 0;
  double delay = 0;  ///< of arriving up to `longest_delay` late
  Seconds longest_delay{0};
  double full_disk = 0;
  double crash = 0;  ///< just before or just after the write; the site is back within `longest_outage`
  Seconds longest_outage{0};
  double give_back = 0;  ///< that a host gives a job back instead of running it
};

struct Traffic {
  std::int64_t overlay = 0;  ///< of the overlay
  std::int64_t search = 0;
  std::int64_t agreement = 0;
  std::int64_t offers = 0;
  std::int64_t offer_hops = 0;
};

/// Of the overlay, among living sites.
struct Topology {
  double mean_neighbours = 0;
  double mean_distance = 0;
  int diameter = 0;
  bool connected = true;
};

class World {
 public:
  World(std::uint64_t seed, Strategy strategy, HostingRules rules);
  ~World();

  /// Starts a site, which joins through `peer` unless that is negative. Gives its number.
  int add_site(Machine machine, int peer);
  /// Submits the job at its home site after `delay`.
  JobId submit(Job job, Seconds delay = Seconds{0});
  void run_for(Seconds span);
  void after(Seconds delay, std::function<void()> event);

  /// Only sites with the same number in `parts` hear each other. Empty for one network.
  void partition(std::vector<int> parts) { parts_ = std::move(parts); }
  void carry(int from, const Contact& to, const Message& message);

  Member& member(int site) { return *members_[site]; }
  int size() const { return static_cast<int>(members_.size()); }
  Job& job(JobId id) { return jobs_[id - 1]; }
  const std::deque<Job>& jobs() const { return jobs_; }
  /// Distances are from at most `samples` sites.
  Topology topology(int samples = 50);

  ManualClock clock;
  Random random;
  const Strategy strategy;
  const HostingRules rules;
  Faults faults;
  Traffic traffic;

 private:
  std::vector<int> distances_from(int site);

  std::vector<std::unique_ptr<Member>> members_;
  std::deque<Job> jobs_;
  std::vector<int> parts_;
  std::multimap<Instant, std::function<void()>> events_;
};

}  // namespace blomers::federation::simulator
