#include "scheduler/prediction/speed_tests.hpp"

#include <algorithm>
#include <cmath>

#include "core/json.hpp"

namespace blomers::service {
namespace {

/// Nodes tend to come together, and so do their answers.
constexpr Seconds gathering_time{0.2};
constexpr int known_test_version = 1;

double median_of(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace

std::map<std::string, double> speeds_from_scores(const std::map<std::string, double>& scores,
                                                 const std::map<std::string, double>& known) {
  constexpr double noise = 1.2;
  constexpr double widest_ratio = 4;
  if (scores.empty()) return {};
  std::vector<double> all;
  all.reserve(scores.size());
  for (const auto& [node, score] : scores) all.push_back(score);
  const double usual = median_of(all);
  std::map<std::string, double> speeds;
  std::vector<double> scales;
  for (const auto& [node, score] : scores) {
    const double ratio = std::clamp(score / usual, 1 / widest_ratio, widest_ratio);
    const double speed = speeds[node] = std::max(ratio, 1 / ratio) < noise ? 1 : ratio;
    if (const auto found = known.find(node); found != known.end()) scales.push_back(found->second / speed);
  }
  const double scale = scales.empty() ? 1 : median_of(scales);
  for (auto& [node, speed] : speeds) speed *= scale;
  return speeds;
}

SpeedTests::SpeedTests(wire::EventLoop& loop, nodes::LivePool& pool, SpeedLearning& learning)
    : pool_(pool),
      learning_(learning),
      ask_timer_(loop, [this] { ask_agents(); }),
      suggest_timer_(loop, [this] { suggest_speeds(); }) {
  pool.observe_membership([this] {
    if (!ask_timer_.pending()) ask_timer_.start(gathering_time);
  });
}

void SpeedTests::ask_agents() {
  std::vector<const nodes::LiveNode*> nodes = pool_.registry().nodes();
  std::erase_if(nodes, [](const nodes::LiveNode* node) {
    return !node->unavailable.empty() || node->over_snmp || node->is_monitored() ||
           !node->is_served(reports::Resource::cpu);
  });
  const auto is_known = [this](const nodes::LiveNode* node) { return learning_.is_known(node->name); };
  if (!learning_.is_on() || nodes.size() < 2 || std::ranges::all_of(nodes, is_known)) return;
  for (const nodes::LiveNode* node : nodes) {
    const std::shared_ptr<wire::Connection> connection = pool_.links().connection(node->endpoints.at("cpu"));
    if (!connection || !asked_.insert(node->name).second) continue;
    if (!is_known(node)) new_nodes_.insert(node->name);
    const auto answered = [this, name = node->name](Json& result,
                                                    const std::optional<wire::RpcError>& error) {
      // A released agent has no such method.
      const Json& score = member(result, "score");
      if (error || member(result, "version") != known_test_version || !score.is_number() ||
          score.get<double>() <= 0)
        return;
      scores_[name] = score.get<double>();
      if (!suggest_timer_.pending()) suggest_timer_.start(gathering_time);
    };
    // On a busy machine it gets little of the processor.
    connection->call("speed.measure", Json::object(), answered, std::chrono::hours{1});
  }
}

void SpeedTests::suggest_speeds() {
  std::map<std::string, double> known;
  for (const auto& [node, score] : scores_) {
    if (learning_.is_known(node))
      known[node] = pool_.stated_speed(node).value_or(pool_.learner().speed(node));
  }
  for (const auto& [node, speed] : speeds_from_scores(scores_, known)) {
    if (new_nodes_.contains(node) && !pool_.stated_speed(node)) learning_.suggest(node, speed);
  }
}

}  // namespace blomers::service
