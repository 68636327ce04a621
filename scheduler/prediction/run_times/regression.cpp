#include "scheduler/prediction/run_times/regression.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

namespace blomers::run_times {
namespace {

/// Finer where a mean depends much on the spread.
constexpr std::array spread_grid{2.0,  1.72, 1.5,  1.33, 1.19, 1.07, 0.96, 0.86,  0.76, 0.66,
                                 0.57, 0.48, 0.39, 0.3,  0.22, 0.15, 0.1,  0.065, 0.04, 0.02};
/// A component whose log-weight is this far below the best is left out.
constexpr double negligible = 6;

/// Rises gently to the usual spread, and falls as a power beyond it.
double log_prior_of_spread(std::size_t position, double usual) {
  const double spread = spread_grid[position];
  const double width = std::log(spread_grid[position == 0 ? 0 : position - 1] /
                                spread_grid[std::min(position + 1, spread_grid.size() - 1)]);
  const double ratio = spread / usual;
  return std::log(width) + 0.7 * std::log(ratio) - 4 * std::log1p(0.096 * ratio * ratio);
}

/// Every subset of a few effects. Of more: none, all, and the first few alone. The empty one is first.
std::vector<std::vector<bool>> subsets_of(std::size_t effects) {
  constexpr std::size_t few = 3;
  constexpr std::size_t most_alone = 6;
  std::vector<std::vector<bool>> subsets{std::vector<bool>(effects)};
  if (effects > few) subsets.emplace_back(effects, true);
  for (std::size_t effect = 0; effect < std::min(effects, most_alone); ++effect) {
    const std::size_t extended = effects > few ? 1 : subsets.size();
    for (std::size_t i = 0; i < extended; ++i) subsets.emplace_back(std::vector(subsets[i]))[effect] = true;
  }
  return subsets;
}

/// Cholesky's decomposition, in place, of the lower triangle.
void decompose(std::vector<double>& matrix, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i) {
    double* const row = &matrix[i * size];
    for (std::size_t j = 0; j <= i; ++j) {
      const double* const above = &matrix[j * size];
      const double rest = row[j] - std::inner_product(row, row + j, above, 0.0);
      row[j] = j < i ? rest / above[j] : std::sqrt(std::max(rest, 1e-9));
    }
  }
}

void solve_lower(const std::vector<double>& factor, std::vector<double>& values) {
  const std::size_t size = values.size();
  for (std::size_t i = 0; i < size; ++i) {
    const double* const row = &factor[i * size];
    values[i] = (values[i] - std::inner_product(row, row + i, values.data(), 0.0)) / row[i];
  }
}

void solve_upper(const std::vector<double>& factor, std::vector<double>& values) {
  const std::size_t size = values.size();
  for (std::size_t i = size; i-- > 0;) {
    values[i] /= factor[i * size + i];
    for (std::size_t j = 0; j < i; ++j) values[j] -= factor[i * size + j] * values[i];
  }
}

/// Finds the mode of the weights' posterior by Newton's method, for one spread and kind of noise.
class ModeFinder {
 public:
  ModeFinder(std::span<const Gaussian> priors, std::span<const Observation> observations)
      : priors_(priors), observations_(observations) {}

  /// Starts from the weights of `mode`, and gives the logarithm of the evidence.
  double find(Regression::Draw& mode) {
    constexpr int most_steps = 40;
    const std::size_t size = priors_.size();
    double value = evaluate(mode);
    for (int steps = 1;; ++steps) {
      decompose(precision_, size);
      step_ = gradient_;
      solve_lower(precision_, step_);
      const double gain = std::inner_product(step_.begin(), step_.end(), step_.begin(), 0.0) / 2;
      solve_upper(precision_, step_);
      move(mode, 1);
      if (gain < 0.02 || steps >= most_steps) return evidence(gain < 0.02 ? value + gain : value);
      double next = evaluate(mode);
      for (double back = 0.5; next < value && steps < most_steps; back /= 2, ++steps) {
        move(mode, -back);
        next = evaluate(mode);
      }
      value = next;
    }
  }

  /// Cholesky's, of the precision at the last mode.
  const std::vector<double>& factor() const { return precision_; }

 private:
  void move(Regression::Draw& at, double share) const {
    for (std::size_t i = 0; i < step_.size(); ++i) at.weights[i] += share * step_[i];
  }

  double evidence(double log_posterior) const {
    for (std::size_t i = 0; i < priors_.size(); ++i)
      log_posterior -= std::log(precision_[i * priors_.size() + i] * std::sqrt(priors_[i].variance));
    return log_posterior;
  }

  /// Gives the log-posterior, and sets its gradient and precision.
  double evaluate(const Regression::Draw& at) {
    const std::size_t size = priors_.size();
    gradient_.assign(size, 0);
    precision_.assign(size * size, 0);
    double value = 0;
    for (std::size_t i = 0; i < size; ++i) {
      const double distance = at.weights[i] - priors_[i].mean + (i == 0 ? log_mean(at.noise, at.spread) : 0);
      value -= distance * distance / priors_[i].variance / 2;
      gradient_[i] = -distance / priors_[i].variance;
      precision_[i * size + i] = 1 / priors_[i].variance;
    }
    const double log_spread = std::log(at.spread);
    for (const Observation& seen : observations_) {
      const double z = (seen.value - dot(seen.terms, at.weights)) / at.spread;
      const Likelihood likelihood = seen.censored ? log_survival(at.noise, z) : log_density(at.noise, z);
      value += seen.weight * (likelihood.value - (seen.censored ? 0 : log_spread));
      const double slope = -seen.weight * likelihood.slope / at.spread;
      const double curvature = -seen.weight * likelihood.curvature / (at.spread * at.spread);
      for (const Term& a : seen.terms) {
        gradient_[a.column] += slope * a.value;
        double* const row = &precision_[a.column * size];
        for (const Term& b : seen.terms) row[b.column] += curvature * a.value * b.value;
      }
    }
    return value;
  }

  std::span<const Gaussian> priors_;
  std::span<const Observation> observations_;
  std::vector<double> gradient_;
  std::vector<double> precision_;
  std::vector<double> step_;
};

}  // namespace

double dot(const Terms& terms, std::span<const double> weights) {
  double sum = 0;
  for (const Term& term : terms) sum += term.value * weights[term.column];
  return sum;
}

int Design::add_column(Column column) {
  columns.push_back(column);
  return static_cast<int>(columns.size()) - 1;
}

int Design::add_effect(double chance) {
  effects.push_back(chance);
  return static_cast<int>(effects.size()) - 1;
}

Regression::Regression(const Design& design, std::span<const Observation> observations) {
  double widest = spread_grid.front();
  for (const std::vector<bool>& present : subsets_of(design.effects.size())) {
    add_components(design, observations, present, Noise::normal, widest);
    if (design.short_tail_chance > 0)
      add_components(design, observations, present, Noise::extreme_value, widest);
    drop_negligible();
    // An effect can only leave less to the noise.
    const auto spread_of = [](const Component& each) { return each.mode.spread; };
    widest = spread_of(*std::ranges::max_element(components_, {}, spread_of));
  }
  const double best = std::ranges::max_element(components_, {}, &Component::weight)->weight;
  double sum = 0;
  for (Component& each : components_) sum += each.weight = std::exp(each.weight - best);
  for (Component& each : components_) each.weight /= sum;
  summarise();
}

void Regression::drop_negligible() {
  const double best = std::ranges::max_element(components_, {}, &Component::weight)->weight;
  std::erase_if(components_, [&](const Component& each) { return each.weight < best - negligible; });
}

/// Walks down the grid, each mode starting from the last, until the spread is clearly too small.
void Regression::add_components(const Design& design, std::span<const Observation> observations,
                                const std::vector<bool>& present, Noise noise, double widest) {
  double log_prior =
      std::log(noise == Noise::normal ? 1 - design.short_tail_chance : design.short_tail_chance);
  for (std::size_t effect = 0; effect < present.size(); ++effect)
    log_prior += std::log(present[effect] ? design.effects[effect] : 1 - design.effects[effect]);
  std::vector<Gaussian> priors;
  Draw mode{.noise = noise};
  for (const Design::Column& column : design.columns) {
    priors.push_back(column.effect == Design::always || present[column.effect] ? column.prior
                                                                               : column.without);
    mode.weights.push_back(priors.back().mean);
  }
  ModeFinder finder(priors, observations);
  double best = std::numeric_limits<double>::lowest();
  for (std::size_t position = 0; position < spread_grid.size(); ++position) {
    mode.spread = spread_grid[position];
    if (mode.spread > widest) continue;
    const double weight = log_prior + log_prior_of_spread(position, design.usual_spread) + finder.find(mode);
    if (!std::isfinite(weight) || weight < best - negligible) break;
    best = std::max(best, weight);
    components_.push_back({mode, finder.factor(), weight});
  }
}

void Regression::summarise() {
  const std::size_t size = components_.front().mode.weights.size();
  centre_.weights.assign(size, 0);
  double normal_share = 0;
  for (const auto& [mode, factor, weight] : components_) {
    for (std::size_t i = 0; i < size; ++i) centre_.weights[i] += weight * mode.weights[i];
    centre_.spread += weight * mode.spread;
    log_mean_ += weight * log_mean(mode.noise, mode.spread);
    if (mode.noise == Noise::normal) normal_share += weight;
  }
  centre_.noise = normal_share > 0.25 ? Noise::normal : Noise::extreme_value;

  covariance_.assign(size * size, 0);
  std::vector<double> column;
  for (const auto& [mode, factor, weight] : components_) {
    for (std::size_t i = 0; i < size; ++i) {
      column.assign(size, 0);
      column[i] = 1;
      solve_lower(factor, column);
      solve_upper(factor, column);
      const double offset = mode.weights[i] - centre_.weights[i];
      for (std::size_t j = 0; j < size; ++j)
        covariance_[i * size + j] += weight * (column[j] + offset * (mode.weights[j] - centre_.weights[j]));
    }
  }
}

double Regression::variance_of(const Terms& terms) const {
  const std::size_t size = centre_.weights.size();
  double variance = 0;
  for (const Term& term : terms)
    variance += term.value * dot(terms, std::span(covariance_).subspan(term.column * size, size));
  return std::max(variance, 0.0);
}

Regression::Draw Regression::draw(Random& random) const {
  auto chosen = components_.begin();
  for (double left = random.unit() - chosen->weight; left > 0 && chosen + 1 != components_.end();)
    left -= (++chosen)->weight;
  std::vector<double> offsets(chosen->mode.weights.size());
  for (double& offset : offsets) offset = draw_normal(random);
  solve_upper(chosen->factor, offsets);
  Draw drawn = chosen->mode;
  for (std::size_t i = 0; i < offsets.size(); ++i) drawn.weights[i] += offsets[i];
  return drawn;
}

}  // namespace blomers::run_times
