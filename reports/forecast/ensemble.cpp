#include "reports/forecast/ensemble.hpp"

#include <algorithm>
#include <cmath>

namespace blomers::forecast {
namespace {
constexpr int max_trials = 336;  ///< a week of them, for an hour's horizon
constexpr double long_decay = 0.99;
constexpr double short_decay = 0.75;
constexpr double recent_share = 0.15;
constexpr double weight_exponent = 6;  ///< a weight falls with this power of the error
constexpr double trimmed = 0.25;       ///< of the votes, at each end
constexpr double tail = 0.05;

struct Vote {
  double value = 0;
  double weight = 0;
};

/// The weighted mean of the middle of the votes. After a jump, the predictors that have yet to notice
/// are outvoted before their errors are known.
double trimmed_mean(std::span<Vote> votes, double total) {
  std::ranges::sort(votes, {}, &Vote::value);
  const double from = trimmed * total;
  const double to = total - from;
  double passed = 0;
  double sum = 0;
  for (const Vote& vote : votes) {
    sum += vote.value * (std::clamp(passed + vote.weight, from, to) - std::clamp(passed, from, to));
    passed += vote.weight;
  }
  return sum / (to - from);
}

double deviation_of(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  double mean = 0;
  for (const double value : values) mean += value / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return values.size() < 2 ? std::abs(mean) : std::sqrt(squares / (count - 1));
}

}  // namespace

Ensemble::Ensemble(const IndexedSeries& series, Target target) : series_(series), target_(target) {
  weights_.fill(1);
  const int reach = target.lead + target.length;
  const int last = series.size() - reach;
  stride_ = std::clamp((last + max_trials - 1) / max_trials, 1, std::max(1, target.length / 2));
  std::vector<Trial> trials;
  trials.reserve(max_trials);
  std::size_t learned = 0;
  for (int origin = last - (max_trials - 1) * stride_; origin <= last; origin += stride_) {
    if (origin < 1 || std::isnan(series.mean(origin - 1, origin))) continue;
    while (learned < trials.size() && trials[learned].origin + reach <= origin) learn(trials[learned++]);
    trials.push_back(attempt(origin, target));
  }
  while (learned < trials.size()) learn(trials[learned++]);
  calibrate();
}

Ensemble::Trial Ensemble::attempt(int origin, Target target) const {
  Trial trial{origin, predict_all(series_, origin, target)};
  trial.predictions[predictor::autoregression] = autoregression_.predict(trial.predictions);
  std::array<Vote, predictor::count> room;
  std::size_t count = 0;
  double total = 0;
  for (std::size_t i = 0; i < predictor::count; ++i) {
    if (std::isnan(trial.predictions[i])) continue;
    room[count++] = {trial.predictions[i], weights_[i]};
    total += weights_[i];
  }
  const std::span votes(room.data(), count);
  trial.combined = trimmed_mean(votes, total);

  double disagreement = 0;
  for (const Vote& vote : votes) disagreement += vote.weight / total * std::abs(vote.value - trial.combined);
  trial.scale = disagreement;
  if (recent_count_ > 0)
    trial.scale += 0.5 * own_recent_error_ / recent_count_ + 0.25 * own_lasting_error_ / lasting_count_;
  return trial;
}

void Ensemble::learn(const Trial& trial) {
  const int begin = trial.origin + target_.lead;
  const double outcome = series_.mean(begin, begin + target_.length);
  if (std::isnan(outcome)) return;
  autoregression_.learn(trial.predictions, outcome);
  const double own_error = std::abs(outcome - trial.combined);
  if (trial.scale > 0) residuals_.push_back((outcome - trial.combined) / trial.scale);
  lasting_count_ = long_decay * lasting_count_ + 1;
  recent_count_ = short_decay * recent_count_ + 1;
  own_lasting_error_ = long_decay * own_lasting_error_ + own_error;
  own_recent_error_ = short_decay * own_recent_error_ + own_error;

  Predictions errors{};
  for (std::size_t i = 0; i < predictor::count; ++i) {
    // A predictor with no value is given the ensemble's error.
    const double error =
        std::isnan(trial.predictions[i]) ? own_error : std::abs(outcome - trial.predictions[i]);
    lasting_errors_[i] = long_decay * lasting_errors_[i] + error;
    recent_errors_[i] = short_decay * recent_errors_[i] + error;
    errors[i] = (1 - recent_share) * lasting_errors_[i] / lasting_count_ +
                recent_share * recent_errors_[i] / recent_count_;
  }
  const double least = std::ranges::min(errors);
  for (std::size_t i = 0; i < predictor::count; ++i)
    weights_[i] = errors[i] > least ? std::max(1e-12, std::pow(least / errors[i], weight_exponent)) : 1;
}

void Ensemble::calibrate() {
  const auto count = static_cast<double>(residuals_.size());
  // Overlapping trials are not independent.
  const double independent = count * stride_ / std::max(stride_, target_.length);
  constexpr double enough = 20;
  if (independent < enough)
    least_margin_ =
        2 * deviation_of(series_.latest(series_.size(), series_.size())) * (1 - independent / enough);
  if (residuals_.empty()) return;
  std::ranges::sort(residuals_);
  const auto outside = static_cast<std::size_t>(std::max(0.0, tail * (count + 1) - 1));
  below_ = std::max(0.0, -residuals_[outside]);
  above_ = std::max(0.0, residuals_[residuals_.size() - 1 - outside]);
}

Band Ensemble::predict(Target target) const {
  const Trial trial = attempt(series_.size(), target);
  // Slots have seven digits, and a constant series must still lie within its interval.
  const double least = std::max(least_margin_, 1e-6 * std::abs(trial.combined));
  return {trial.combined - std::max(below_ * trial.scale, least), trial.combined,
          trial.combined + std::max(above_ * trial.scale, least)};
}

}  // namespace blomers::forecast
