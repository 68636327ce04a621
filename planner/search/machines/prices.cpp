#include "planner/search/machines/prices.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace blomers::planner {
namespace {

using model::Index;

/// Solves a smoothed Lagrangian dual. Each task spreads over its machines in proportion to
/// cost^-sharpness, and prices move until the loads are level. As the sharpness grows, the prices tend to
/// the dual solution of the linear relaxation.
class SmoothedDual {
 public:
  explicit SmoothedDual(const Choices& choices) : choices_(choices), prices_(choices.machine_count, 0) {
    std::vector<double> offered(prices_.size(), 0);
    for (Index task = 0; task < choices.task_count(); ++task) {
      const double fastest = std::ranges::min(choices.of(task), {}, &Choice::time).time;
      for (const Choice& choice : choices.of(task)) {
        prices_[choice.machine] += fastest;
        offered[choice.machine] += choice.time;
      }
    }
    for (std::size_t m = 0; m < prices_.size(); ++m)
      prices_[m] = offered[m] > 0 ? prices_[m] / offered[m] : 0;
    normalise();
  }

  const std::vector<double>& prices() const { return prices_; }
  std::size_t share_count() const { return shares_.size(); }

  /// Computes the tasks' shares at a sharpness of 2^`doublings`. Gives the bound of the present prices.
  double compute_shares(int doublings) {
    sharpness_ = std::ldexp(1.0, doublings);
    const double reach = std::exp(negligible_exponent / sharpness_);
    shares_.clear();
    ends_.clear();
    double bound = 0;
    for (Index task = 0; task < choices_.task_count(); ++task) {
      const double least = cheapest(choices_.of(task), prices_);
      bound += least;
      if (least <= 0) continue;
      for (const Choice& choice : choices_.of(task)) {
        const double cost = prices_[choice.machine] * choice.time;
        if (cost > least * reach) continue;
        double weight = least / cost;
        for (int i = 0; i < doublings; ++i) weight *= weight;
        shares_.push_back({choice.machine, weight, choice.time});
      }
      ends_.push_back(shares_.size());
    }
    return bound;
  }

  /// Some damped Newton steps, each machine for itself. Gives the priced imbalance before the last.
  double update_prices(int steps) {
    factors_.assign(prices_.size(), 1);
    momentum_.resize(prices_.size(), 0);
    double imbalance = 0;
    for (int step = 0; step < steps; ++step) {
      spread();
      const double level = std::inner_product(prices_.begin(), prices_.end(), loads_.begin(), 0.0);
      if (level <= 0) return 0;
      imbalance = 0;
      for (std::size_t m = 0; m < prices_.size(); ++m) {
        imbalance += prices_[m] * std::abs(level - loads_[m]) / level;
        const double newton = (level - loads_[m]) / (slopes_[m] + level / sharpness_);
        momentum_[m] = std::clamp(0.6 * (momentum_[m] + newton), -1.0, 1.0);
        factors_[m] *= std::exp(momentum_[m]);
      }
    }
    for (std::size_t m = 0; m < prices_.size(); ++m) prices_[m] *= std::pow(factors_[m], -1 / sharpness_);
    normalise();
    return imbalance;
  }

 private:
  struct Share {
    Index machine;
    double weight;
    double time;
  };

  /// Shares that weigh less than e to the minus this are left out.
  static constexpr double negligible_exponent = 12;

  void spread() {
    loads_.assign(prices_.size(), 0);
    slopes_.assign(prices_.size(), 0);
    std::size_t begin = 0;
    for (const std::size_t end : ends_) {
      double total = 0;
      for (std::size_t i = begin; i < end; ++i) total += shares_[i].weight * factors_[shares_[i].machine];
      const double scale = 1 / total;
      for (; begin < end; ++begin) {
        const Share& share = shares_[begin];
        const double fraction = share.weight * factors_[share.machine] * scale;
        loads_[share.machine] += fraction * share.time;
        slopes_[share.machine] += fraction * (1 - fraction) * share.time;
      }
    }
  }

  /// No price falls to 0, from where it could not rise again.
  void normalise() {
    for (double& price : prices_) price = std::max(price, 1e-12);
    const double total = std::accumulate(prices_.begin(), prices_.end(), 0.0);
    for (double& price : prices_) price /= total;
  }

  const Choices& choices_;
  std::vector<double> prices_;
  double sharpness_ = 1;
  std::vector<Share> shares_;
  std::vector<std::size_t> ends_;  ///< Of each task's shares.
  std::vector<double> factors_;    ///< The factor on a machine's shares since they were computed.
  std::vector<double> momentum_;
  std::vector<double> loads_;
  std::vector<double> slopes_;  ///< Of a load, against the logarithm of the factor.
};

}  // namespace

double cheapest(std::span<const Choice> choices, const std::vector<double>& prices) {
  double least = model::unlimited;
  for (const Choice& choice : choices) least = std::min(least, prices[choice.machine] * choice.time);
  return least;
}

Prices find_prices(const Choices& choices, WorkBudget& budget) {
  constexpr int most_doublings = 11;
  constexpr int most_rounds = 8;
  constexpr int steps = 6;
  SmoothedDual dual(choices);
  Prices best{dual.prices()};
  for (int doublings = 2; doublings <= most_doublings; ++doublings) {
    for (int round = 0; round < most_rounds; ++round) {
      const double bound = dual.compute_shares(doublings);
      if (bound > best.bound) best = {dual.prices(), bound};
      if (!budget.spend(static_cast<std::int64_t>(choices.all.size() + steps * dual.share_count())))
        return best;
      if (dual.update_prices(steps) < std::ldexp(0.1, -doublings)) break;
    }
  }
  return best;
}

}  // namespace blomers::planner
