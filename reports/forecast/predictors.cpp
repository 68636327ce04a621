#include "reports/forecast/predictors.hpp"

#include <algorithm>
#include <cmath>

namespace blomers::forecast {
namespace {

/// The median of a few numbers, which leaves out NaN.
class Median {
 public:
  static constexpr int capacity = 15;

  void add(double value) {
    if (std::isnan(value)) return;
    int at = size_++;
    for (; at > 0 && sorted_[at - 1] > value; --at) sorted_[at] = sorted_[at - 1];
    sorted_[at] = value;
  }
  double value() const { return size_ == 0 ? NAN : (sorted_[size_ / 2] + sorted_[(size_ - 1) / 2]) / 2; }

 private:
  std::array<double, capacity> sorted_{};
  int size_ = 0;
};

double median_of_means(const IndexedSeries& series, int origin, int blocks, int block) {
  Median median;
  for (int i = 0; i < blocks; ++i) median.add(series.latest_mean(origin, block, i * block));
  return median.value();
}

double exponential_smoothing(const IndexedSeries& series, int origin, int block) {
  constexpr double gain = 0.2;
  double level = NAN;
  for (int i = 15; i >= 0; --i) {
    const double mean = series.latest_mean(origin, block, i * block);
    level = std::isnan(level) ? mean : level + gain * (mean - level);
  }
  return level;
}

/// Lepski's method: the window grows while its mean agrees, within the noise, with that of each shorter one.
double mean_since_shift(const IndexedSeries& series, int origin, int longest) {
  constexpr double deviations = 3;
  constexpr double deviation_per_step = 0.886;  // of white noise, over the mean size of its steps
  const std::span<const double> latest = series.latest(origin, 48);
  if (latest.size() < 8) return NAN;
  double steps = 0;
  for (std::size_t i = 1; i < latest.size(); ++i) steps += std::abs(latest[i] - latest[i - 1]);
  const double noise = deviation_per_step * steps / static_cast<double>(latest.size() - 1);
  double level = latest.back();
  double low = level - deviations * noise;
  double high = level + deviations * noise;
  for (int window = 2; window <= longest; window += window / 2) {
    const double mean = series.latest_mean(origin, window);
    if (mean < low || mean > high) break;
    const double margin = deviations * noise / std::sqrt(window);
    low = std::max(low, mean - margin);
    high = std::min(high, mean + margin);
    level = mean;
  }
  return level;
}

/// The median slope, so that one jump is no trend.
double extrapolated(const IndexedSeries& series, int origin, Target target) {
  const int block = std::max(1, std::min(target.length, origin / 8));
  Median slope;
  for (int end = origin; end >= 2 * block && end > origin - 7 * block; end -= block)
    slope.add((series.mean(end - block, end) - series.mean(end - 2 * block, end - block)) / block);
  const int recent = std::max(1, block / 2);
  return series.latest_mean(origin, recent) + slope.value() * (target.lead + (recent + target.length) / 2.0);
}

struct Seasonal {
  double last = NAN;
  double usual = NAN;
  double from_now = NAN;
  double from_level = NAN;
};

/// Looks at the same period in each of the latest `cycles` that are wholly past.
Seasonal seasonal(const IndexedSeries& series, int origin, Target target, int cycle, int cycles) {
  Seasonal result;
  if (cycle == 0) return result;
  const int near = target.length;
  const int far = 6 * target.length;
  Median usual;
  Median since_near;
  Median since_far;
  const int first = (target.lead + target.length + cycle - 1) / cycle;
  for (int then = origin - first * cycle; cycles > 0 && then + target.lead >= 0; then -= cycle, --cycles) {
    const double outcome = series.mean(then + target.lead, then + target.lead + target.length);
    if (std::isnan(result.last)) result.last = outcome;
    usual.add(outcome);
    since_near.add(outcome - series.mean(then - near, then));
    since_far.add(outcome - series.mean(then - far, then));
  }
  result.usual = usual.value();
  result.from_now = series.mean(origin - near, origin) + since_near.value();
  result.from_level = series.mean(origin - far, origin) + since_far.value();
  return result;
}

}  // namespace

Predictions predict_all(const IndexedSeries& series, int origin, Target target) {
  const int length = target.length;
  const auto part = [length](int parts) { return std::max(1, length / parts); };
  const Seasonal day = seasonal(series, origin, target, series.day(), 7);
  const Seasonal week = seasonal(series, origin, target, 7 * series.day(), 3);
  Predictions all{};
  all[predictor::last_value] = series.latest_mean(origin, 1);
  all[predictor::short_mean] = series.latest_mean(origin, std::max(2, length / 2));
  all[predictor::mean] = series.latest_mean(origin, length);
  all[predictor::long_mean] = series.latest_mean(origin, 3 * length);
  all[predictor::longest_mean] = series.latest_mean(origin, 12 * length);
  all[predictor::short_median] = median_of_means(series, origin, 5, part(12));
  all[predictor::median] = median_of_means(series, origin, 9, part(4));
  all[predictor::long_median] = median_of_means(series, origin, 5, length);
  all[predictor::longest_median] = median_of_means(series, origin, Median::capacity, length);
  all[predictor::since_shift] = mean_since_shift(series, origin, 12 * length);
  all[predictor::smoothing] = exponential_smoothing(series, origin, part(3));
  all[predictor::trend] = extrapolated(series, origin, target);
  all[predictor::yesterday] = day.last;
  all[predictor::daily] = day.usual;
  all[predictor::daily_from_now] = day.from_now;
  all[predictor::daily_from_level] = day.from_level;
  all[predictor::weekly] = week.usual;
  all[predictor::weekly_from_now] = week.from_now;
  all[predictor::autoregression] = NAN;
  return all;
}

void Autoregression::learn(const Predictions& inputs, double outcome) {
  constexpr double kept = 0.995;
  const double level = inputs[predictor::longest_median];
  const double x = inputs[predictor::last_value] - level;
  const double z = inputs[predictor::mean] - level;
  xx_ = kept * xx_ + x * x;
  xz_ = kept * xz_ + x * z;
  zz_ = kept * zz_ + z * z;
  xy_ = kept * xy_ + x * (outcome - level);
  zy_ = kept * zy_ + z * (outcome - level);
}

double Autoregression::predict(const Predictions& inputs) const {
  constexpr double ridge = 1.02;  // the two inputs can be one and the same
  const double determinant = ridge * xx_ * ridge * zz_ - xz_ * xz_;
  if (!(determinant > 0)) return NAN;
  const double of_last = std::clamp((ridge * zz_ * xy_ - xz_ * zy_) / determinant, -1.0, 1.5);
  const double of_mean = std::clamp((ridge * xx_ * zy_ - xz_ * xy_) / determinant, -1.0, 1.5);
  const double level = inputs[predictor::longest_median];
  return level + of_last * (inputs[predictor::last_value] - level) +
         of_mean * (inputs[predictor::mean] - level);
}

}  // namespace blomers::forecast
