// Checks precedence and transfers, in time that follows the gates' sizes and not their product.
#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "planner/verifier/faults.hpp"

namespace blomers::verifier {
namespace {

using model::Index;
using model::Placement;
using model::Problem;
using model::Time;

/// When a gate's data reaches a node. Data that lies on the node itself does not travel, so the last
/// arrival from any other source is kept too.
struct Arrivals {
  Time last = -model::never;
  Index last_source = model::none;
  Time last_from_elsewhere = -model::never;

  void add(Time time, Index source) {
    if (time > last) {
      if (source != last_source) last_from_elsewhere = last;
      last = time;
      last_source = source;
    } else if (source != last_source) {
      last_from_elsewhere = std::max(last_from_elsewhere, time);
    }
  }

  Time at(Index node) const { return node == last_source ? last_from_elsewhere : last; }
};

class OrderCheck {
 public:
  OrderCheck(const Subject& subject, Faults& faults)
      : problem_(subject.problem),
        places_(subject.plan.placements),
        faults_(faults),
        room_(problem_.shapes.size()) {
    for (const Problem::Gate& gate : problem_.gates) {
      Time& end = gate_ends_.emplace_back(-model::never);
      for (const Index task : gate.tasks)
        end = std::max(end, places_[task].placed() ? places_[task].end : model::never);
    }
  }

  void check_placed(Index task) {
    const Placement& place = places_[task];
    for (const Index gate : problem_.tasks[task].after) {
      if (before(place.start, gate_ends_[gate])) {
        faults_.add(Fault::Kind::precedence, task, "starts at {}, before a predecessor's end at {}",
                    place.start, gate_ends_[gate]);
      } else if (const Time data = arrival(gate, place.node); before(place.start, data)) {
        faults_.add(Fault::Kind::transfer, task, "starts at {}, before its data arrives at {}", place.start,
                    data);
      }
    }
  }

  void check_unplaced(Index task) {
    if (std::ranges::any_of(problem_.tasks[task].after,
                            [&](Index gate) { return gate_ends_[gate] == model::never; }))
      return;
    std::optional<bool>& room = room_[problem_.tasks[task].shape];
    if (!room) room = has_lasting_room(problem_, problem_.shape_of(task));
    if (*room) faults_.add(Fault::Kind::unplaced, task, "is unplaced, though it has room");
  }

 private:
  Time arrival(Index gate, Index node) {
    constexpr std::size_t worth_keeping = 8;
    const Problem::Gate& sources = problem_.gates[gate];
    const Problem::Node& target = problem_.nodes[node];
    if (sources.bytes.size() < worth_keeping) return arrivals(sources, target).at(node);
    const auto [kept, added] = arrivals_.try_emplace({gate, target.site, target.bandwidth});
    if (added) kept->second = arrivals(sources, target);
    return kept->second.at(node);
  }

  Arrivals arrivals(const Problem::Gate& gate, const Problem::Node& target) const {
    Arrivals result;
    for (std::size_t at = 0; at < gate.bytes.size(); ++at) {
      if (gate.bytes[at] <= 0) continue;
      const Placement& sender = places_[gate.tasks[at]];
      const Problem::Node& source = problem_.nodes[sender.node];
      Problem::Link link;
      if (!problem_.links.empty()) link = problem_.links[source.site * problem_.site_count + target.site];
      const double rate = std::min({source.bandwidth, link.bandwidth, target.bandwidth});
      result.add(sender.end + link.latency + gate.bytes[at] / rate, sender.node);
    }
    return result;
  }

  const Problem& problem_;
  const std::vector<Placement>& places_;
  Faults& faults_;
  std::vector<Time> gate_ends_;            ///< never, if one of its tasks is unplaced
  std::vector<std::optional<bool>> room_;  ///< by shape
  std::map<std::tuple<Index, Index, double>, Arrivals> arrivals_;
};

}  // namespace

void check_order(const Subject& subject, Faults& faults) {
  OrderCheck check(subject, faults);
  for (Index task = 0; task < std::ssize(subject.problem.tasks); ++task) {
    if (subject.started[task]) continue;
    if (subject.plan.placements[task].placed()) {
      check.check_placed(task);
    } else {
      check.check_unplaced(task);
    }
  }
}

}  // namespace blomers::verifier
