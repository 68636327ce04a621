#include "simulation/federation/world.hpp"

#include "simulation/federation/member.hpp"

namespace blomers::federation::simulator {
namespace {

constexpr Seconds min_latency{0.02};
constexpr Seconds max_latency{0.08};

void count_in(Traffic& traffic, const Message& message) {
  if (const auto* offer = std::get_if<Offer>(&message)) {
    ++traffic.offers;
    traffic.offer_hops += offer->hops;
    ++traffic.search;
  } else if (std::holds_alternative<Query>(message)) {
    ++traffic.search;
  } else if (std::holds_alternative<Heartbeat>(message) || std::holds_alternative<Disconnect>(message) ||
             std::holds_alternative<Ant>(message)) {
    ++traffic.overlay;
  } else {
    ++traffic.agreement;
  }
}

}  // namespace

World::World(std::uint64_t seed, Strategy common_strategy, HostingRules common_rules)
    : random(seed), strategy(std::move(common_strategy)), rules(std::move(common_rules)) {}

World::~World() = default;

int World::add_site(Machine machine, int peer) {
  members_.push_back(std::make_unique<Member>(*this, size(), std::move(machine), peer));
  members_.back()->start();
  return size() - 1;
}

JobId World::submit(Job job, Seconds delay) {
  const int home = job.home;
  jobs_.push_back(std::move(job));
  const auto id = static_cast<JobId>(jobs_.size());
  after(delay, [this, home, id] { member(home).submit(id); });
  return id;
}

void World::run_for(Seconds span) {
  const Instant end = clock.monotonic() + span;
  while (!events_.empty() && events_.begin()->first <= end) {
    const auto event = events_.extract(events_.begin());
    clock.advance(std::max(event.key() - clock.monotonic(), Seconds{0}));
    event.mapped()();
  }
  clock.advance(end - clock.monotonic());
}

void World::after(Seconds delay, std::function<void()> event) {
  events_.emplace(clock.monotonic() + delay, std::move(event));
}

void World::carry(int from, const Contact& to, const Message& message) {
  count_in(traffic, message);
  const int target = std::stoi(to.id);
  if (random.chance(faults.loss) || (!parts_.empty() && parts_[from] != parts_[target])) return;
  do {
    Seconds latency = min_latency + (max_latency - min_latency) * random.unit();
    if (random.chance(faults.delay)) latency += faults.longest_delay * random.unit();
    after(latency, [this, from, target, message] {
      member(target).act([&](Site& site) { site.receive(member(from).contact(), message); });
    });
  } while (random.chance(faults.repeat));
}

Topology World::topology(int samples) {
  Topology topology;
  std::vector<int> living;
  for (int site = 0; site < size(); ++site) {
    if (member(site).site() == nullptr) continue;
    living.push_back(site);
    topology.mean_neighbours += static_cast<double>(member(site).site()->overlay().neighbours().size());
  }
  topology.mean_neighbours /= static_cast<double>(living.size());
  double pairs = 0;
  for (std::size_t i = 0; i < living.size(); i += living.size() / samples + 1) {
    const std::vector<int> distances = distances_from(living[i]);
    for (const int site : living) {
      topology.connected = topology.connected && distances[site] >= 0;
      if (distances[site] <= 0) continue;
      topology.diameter = std::max(topology.diameter, distances[site]);
      topology.mean_distance += distances[site];
      ++pairs;
    }
  }
  topology.mean_distance /= std::max(pairs, 1.0);
  return topology;
}

std::vector<int> World::distances_from(int site) {
  std::vector<int> distances(members_.size(), -1);
  distances[site] = 0;
  for (std::deque<int> front{site}; !front.empty(); front.pop_front()) {
    for (const Overlay::Neighbour& neighbour : member(front.front()).site()->overlay().neighbours()) {
      const int next = std::stoi(neighbour.contact.id);
      if (distances[next] >= 0 || member(next).site() == nullptr) continue;
      distances[next] = distances[front.front()] + 1;
      front.push_back(next);
    }
  }
  return distances;
}

}  // namespace blomers::federation::simulator
