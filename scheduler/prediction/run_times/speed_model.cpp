#include "scheduler/prediction/run_times/speed_model.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <unordered_map>

namespace blomers::run_times {
namespace {

// Variances are of natural logarithms.
constexpr double speed_variance = 0.25;  ///< nodes differ by a factor of about 1.6
constexpr double usual_item_variance = 0.25;
constexpr double usual_repeat_variance = 0.02;
constexpr double least_variance = 1e-3;
constexpr double usual_weight = 2;         ///< how many observations the usual variances count as
constexpr Seconds start_up_noise{0.02};    ///< so that a very short run tells little
constexpr double most_old_evidence = 200;  ///< so that a node that changes is followed
constexpr double largest_logarithm = 3;

/// The first two derivatives of a log-likelihood, the second negated.
struct Score {
  double slope = 0;
  double information = 0;

  void add(double more_slope, double more_information) {
    slope += more_slope;
    information += more_information;
  }
  double newton_step() const { return std::clamp(slope / information, -1.0, 1.0); }
};

/// Of the standard normal distribution.
double hazard_rate(double z) {
  constexpr double far_tail = 6;
  if (z > far_tail) return z + 1 / z;
  return std::exp(-z * z / 2) / std::erfc(z / std::numbers::sqrt2) * std::numbers::sqrt2 *
         std::numbers::inv_sqrtpi;
}

/// Maximises the posterior by damped Newton steps. Running tasks are censored observations, as in the Tobit
/// model.
class SpeedFit {
 public:
  /// Node 0 stands for those whose speed is stated.
  std::vector<NodeSpeed> priors{{}};
  std::vector<NodeSpeed> speeds{{}};

  /// All that have ended come first.
  void add(const SpeedModel::Observation& seen, std::size_t node, bool ended) {
    if (!ended && !family_numbers_.contains(seen.family)) return;
    const auto [family, is_new_family] = family_numbers_.try_emplace(seen.family, families_.size());
    const double seconds = std::max(seen.took, shortest_run).count();
    if (is_new_family) families_.push_back({.first_hint = seen.hint});
    const auto [item, is_new_item] = item_numbers_.try_emplace(seen.item ^ seen.family, items_.size());
    if (is_new_item) items_.push_back({family->second, seen.hint - families_[family->second].first_hint});
    const double noise = std::pow(start_up_noise.count() / seconds, 2);
    (ended ? ended_ : running_).push_back({node, item->second, std::log(seconds), noise});
  }

  void solve() {
    constexpr int rounds = 24;
    constexpr double damping = 0.7;
    for (int round = 0; round < rounds; ++round) {
      average_items();
      fit_families(round == 0);
      const std::vector<Score> scores = score_nodes();
      double offset = 0;
      for (std::size_t node = 1; node < speeds.size(); ++node) {
        speeds[node].logarithm += damping * scores[node].newton_step();
        speeds[node].evidence = scores[node].information - 1 / speed_variance;
      }
      // Where no stated speed sets the scale, the data cannot tell it, and only the priors can.
      if (std::ranges::any_of(ended_, [](const Sample& sample) { return sample.node == 0; })) continue;
      double weights = 0;
      for (std::size_t node = 1; node < speeds.size(); ++node) {
        offset += prior_weight(node) * (priors[node].logarithm - speeds[node].logarithm);
        weights += prior_weight(node);
      }
      for (std::size_t node = 1; node < speeds.size(); ++node) speeds[node].logarithm += offset / weights;
      for (Family& family : families_) family.mean += offset / std::max(weights, 1.0);
    }
  }

 private:
  struct Family {
    double first_hint = 0;
    double mean = 0;
    double hint_slope = 1;
    double item_variance = usual_item_variance;
    double repeat_variance = usual_repeat_variance;
  };
  struct Item {
    std::size_t family = 0;
    double hint = 0;
    double weight = 0;  ///< the inverse variance of `mean`; 0 if it has never ended
    double mean = 0;    ///< at speed 1
    int runs = 0;
  };
  struct Sample {
    std::size_t node = 0;
    std::size_t item = 0;
    double log_seconds = 0;
    double noise = 0;
  };

  double prior_weight(std::size_t node) const { return priors[node].evidence + 1 / speed_variance; }
  double at_speed_one(const Sample& sample) const {
    return sample.log_seconds + speeds[sample.node].logarithm;
  }
  double weight_of(const Sample& sample) const {
    return 1 / (families_[items_[sample.item].family].repeat_variance + sample.noise);
  }
  double expected(const Item& item) const {
    return families_[item.family].mean + families_[item.family].hint_slope * item.hint;
  }
  double variance_of(const Item& item) const {
    return families_[item.family].item_variance + 1 / item.weight;
  }

  /// The slope is by the mean that the running task is expected to have.
  Score censored_score(const Sample& sample, double* z_out = nullptr) const {
    const Item& item = items_[sample.item];
    const Family& family = families_[item.family];
    const double variance = 1 / weight_of(sample) + (item.runs > 0 ? 1 / item.weight : family.item_variance);
    const double z =
        (at_speed_one(sample) - (item.runs > 0 ? item.mean : expected(item))) / std::sqrt(variance);
    // One task that hangs must not condemn its node.
    const double limited = std::min(z, 3.0);
    const double rate = hazard_rate(limited);
    if (z_out != nullptr) *z_out = limited * rate;
    return {rate / std::sqrt(variance), rate * (rate - limited) / variance};
  }

  void average_items() {
    for (Item& item : items_) item = {item.family, item.hint};
    for (const Sample& sample : ended_) {
      Item& item = items_[sample.item];
      item.weight += weight_of(sample);
      item.mean += (at_speed_one(sample) - item.mean) * weight_of(sample) / item.weight;
      ++item.runs;
    }
  }

  void fit_families(bool is_first) {
    struct Sums {
      Score mean;
      Score slope{0, 1};
      double cross = 0;
      double squares = usual_weight * usual_item_variance;
      double items = usual_weight - 1;
      double repeat_squares = usual_weight * usual_repeat_variance;
      double repeats = usual_weight;
    };
    std::vector<Sums> sums(families_.size());
    const auto add_score = [&](const Item& item, Score score) {
      Sums& sum = sums[item.family];
      sum.mean.add(score.slope, score.information);
      sum.slope.add(score.slope * item.hint, score.information * item.hint * item.hint);
      sum.cross += score.information * item.hint;
    };
    for (const Item& item : items_) {
      if (item.runs == 0) continue;
      const double residual = item.mean - expected(item);
      add_score(item, {residual / variance_of(item), 1 / variance_of(item)});
      Sums& sum = sums[item.family];
      sum.squares += residual * residual;
      ++sum.items;
      sum.repeats += item.runs - 1;
    }
    for (const Sample& sample : ended_)
      sums[items_[sample.item].family].repeat_squares +=
          std::pow(at_speed_one(sample) - items_[sample.item].mean, 2);
    for (const Sample& sample : running_) {
      const Item& item = items_[sample.item];
      if (item.runs > 0 || is_first) continue;
      double excess = 0;
      add_score(item, censored_score(sample, &excess));
      sums[item.family].squares += families_[item.family].item_variance * excess;
    }
    for (std::size_t number = 0; number < families_.size(); ++number) {
      Family& family = families_[number];
      const auto& [mean, slope, cross, squares, items, repeat_squares, repeats] = sums[number];
      const double slope_score = slope.slope + 1 - family.hint_slope;  // its prior has mean and variance 1
      const double determinant = mean.information * slope.information - cross * cross;
      family.mean += (mean.slope * slope.information - slope_score * cross) / determinant;
      family.hint_slope += (slope_score * mean.information - mean.slope * cross) / determinant;
      if (is_first) continue;
      family.item_variance = std::clamp(squares / items, least_variance, 9.0);
      family.repeat_variance = std::max(repeat_squares / repeats, least_variance);
    }
  }

  std::vector<Score> score_nodes() const {
    std::vector<Score> scores(speeds.size());
    for (std::size_t node = 0; node < scores.size(); ++node)
      scores[node].add((priors[node].logarithm - speeds[node].logarithm) * prior_weight(node),
                       prior_weight(node));
    for (const Sample& sample : ended_) {
      const Item& item = items_[sample.item];
      const double weight = weight_of(sample);
      const double part = weight / item.weight;
      scores[sample.node].add(weight * (item.mean - at_speed_one(sample)), weight * (1 - part));
      scores[sample.node].add(part * (expected(item) - item.mean) / variance_of(item),
                              part / variance_of(item));
    }
    for (const Sample& sample : running_) {
      const Score score = censored_score(sample);
      scores[sample.node].add(-score.slope, score.information);
    }
    return scores;
  }

  std::unordered_map<std::uint64_t, std::size_t> family_numbers_;
  std::unordered_map<std::uint64_t, std::size_t> item_numbers_;
  std::vector<Family> families_;
  std::vector<Item> items_;
  std::vector<Sample> ended_;
  std::vector<Sample> running_;
};

}  // namespace

void SpeedModel::set_prior(const std::string& node, NodeSpeed prior) {
  prior.evidence = std::min(prior.evidence, most_old_evidence);
  nodes_.try_emplace(node, Node{.fitted = prior}).first->second.prior = prior;
}

void SpeedModel::add(Observation ended) {
  ended_.push_back(std::move(ended));
  if (ended_.size() <= most_observations) return;
  // The older half is summed up in the priors.
  ended_.erase(ended_.begin(), ended_.begin() + most_observations / 2);
  for (auto& [name, node] : nodes_) {
    node.prior = {node.fitted.logarithm,
                  std::min((node.prior.evidence + node.fitted.evidence) / 2, most_old_evidence)};
  }
}

SpeedModel::Speeds SpeedModel::fit(std::span<const Observation> running) {
  SpeedFit fit;
  std::unordered_map<std::string_view, std::size_t> numbers{{"", 0}};
  const auto add_to_fit = [&](const Observation& seen, bool ended) {
    const auto [number, is_new] = numbers.try_emplace(seen.node, numbers.size());
    if (is_new) {
      fit.priors.push_back(nodes_[seen.node].prior);
      fit.speeds.push_back(nodes_[seen.node].fitted);
    }
    fit.add(seen, number->second, ended);
  };
  for (const Observation& seen : ended_) add_to_fit(seen, true);
  for (const Observation& seen : running) add_to_fit(seen, false);
  fit.solve();

  Speeds speeds;
  for (auto& [name, node] : nodes_) {
    const auto number = numbers.find(name);
    node.fitted = number != numbers.end() ? fit.speeds[number->second] : node.prior;
    node.fitted.logarithm = std::clamp(node.fitted.logarithm, -largest_logarithm, largest_logarithm);
    speeds.emplace(name, node.fitted);
  }
  return speeds;
}

}  // namespace blomers::run_times
