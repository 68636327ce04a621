#include "scheduler/prediction/run_times/gaussian_process.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/text.hpp"

namespace blomers::run_times {
namespace {

// Prior variances of the logarithm of a time.
constexpr double level_variance = 4;
constexpr double power_variance = 1;
constexpr double bend_variance = 0.02;
constexpr double word_variance = 0.5;
constexpr std::size_t max_axes = 16;

std::optional<double> logarithm_of(std::string_view word) {
  const std::optional<double> number = parse_number<double>(word);
  return number && *number > 0 ? std::optional(std::log(*number)) : std::nullopt;
}

std::string_view value_in(const Parameters& parameters, std::string_view name) {
  const auto found = parameters.find(name);
  return found == parameters.end() ? std::string_view{} : found->second;
}

double dot(const double* a, const double* b, std::size_t count) {
  return std::inner_product(a, a + count, b, 0.0);
}

void solve_lower(std::span<const double> factor, std::span<double> values) {
  const std::size_t size = values.size();
  for (std::size_t i = 0; i < size; ++i)
    values[i] = (values[i] - dot(&factor[i * size], values.data(), i)) / factor[i * size + i];
}

}  // namespace

GaussianProcess::GaussianProcess(std::span<const EarlierRun> earlier_runs) {
  const std::size_t size = earlier_runs.size();
  for (const auto& parameter : earlier_runs.front().run->work.parameters) {
    if (axes_.size() == max_axes) break;
    Axis& axis = axes_.emplace_back(Axis{parameter.first});
    int numbers = 0;
    for (const EarlierRun& earlier : earlier_runs) {
      if (const auto logarithm = logarithm_of(value_in(earlier.run->work.parameters, axis.name)))
        axis.centre += (*logarithm - axis.centre) / ++numbers;
    }
  }
  for (const EarlierRun& earlier : earlier_runs) {
    points_.push_back(point_of(earlier.run->work.parameters));
    log_times_.push_back(std::log(earlier.seconds));
    centre_ += log_times_.back() / static_cast<double>(size);
  }
  for (double& log_time : log_times_) log_time -= centre_;

  std::vector<double> kernels(size * size);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j <= i; ++j) kernels[i * size + j] = kernel(points_[i], points_[j]);
  }
  for (const double signal : {1.0, 0.001}) {
    for (const double deviation : {0.1, 0.03, 0.3, 1.0}) {
      Solution solution = solve(kernels, signal, deviation * deviation);
      // One or two runs fit anything, and then the first guess stands.
      if (best_.factor.empty() || (size > 2 && solution.log_likelihood > best_.log_likelihood))
        best_ = std::move(solution);
    }
    if (axes_.empty()) break;
  }
}

GaussianProcess::Point GaussianProcess::point_of(const Parameters& parameters) const {
  Point point;
  point.reserve(axes_.size());
  for (const Axis& axis : axes_) {
    const std::string_view word = value_in(parameters, axis.name);
    Setting& setting = point.emplace_back(Setting{word, logarithm_of(word)});
    if (setting.logarithm) *setting.logarithm -= axis.centre;
  }
  return point;
}

double GaussianProcess::kernel(const Point& a, const Point& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (a[i].logarithm && b[i].logarithm) {
      const double distance = *a[i].logarithm - *b[i].logarithm;
      sum += power_variance * *a[i].logarithm * *b[i].logarithm + bend_variance / (1 + distance * distance);
    } else if (a[i].word == b[i].word) {
      sum += word_variance;
    }
  }
  return sum;
}

GaussianProcess::Solution GaussianProcess::solve(std::span<const double> kernels, double signal,
                                                 double noise) const {
  const std::size_t size = points_.size();
  Solution solution{signal, noise, std::vector<double>(size * size), log_times_};
  for (std::size_t i = 0; i < size; ++i) {
    double* const row = &solution.factor[i * size];
    for (std::size_t j = 0; j <= i; ++j) {
      const double* const above = &solution.factor[j * size];
      const double rest = level_variance + signal * kernels[i * size + j] - dot(row, above, j);
      row[j] = j < i ? rest / above[j] : std::sqrt(std::max(rest, 0.0) + noise);
    }
    solution.log_likelihood -= std::log(row[i]);
  }
  solve_lower(solution.factor, solution.whitened);
  solution.log_likelihood -= dot(solution.whitened.data(), solution.whitened.data(), size) / 2;
  return solution;
}

/// Runs that agree on a parameter cannot show that it does not matter, however alike their times are.
double GaussianProcess::untried_variance(const Point& point) const {
  constexpr double hardly = 0.2;  // in logarithms
  double variance = 0;
  for (std::size_t i = 0; i < point.size(); ++i) {
    const Setting& tried = points_.front()[i];
    const auto agrees = [&](const Point& other) {
      if (tried.logarithm && other[i].logarithm)
        return std::abs(*tried.logarithm - *other[i].logarithm) < hardly;
      return tried.word == other[i].word;
    };
    if (tried.word == point[i].word || !std::ranges::all_of(points_, agrees)) continue;
    const std::optional<double> from_centre = tried.logarithm ? point[i].logarithm : std::nullopt;
    variance += from_centre ? power_variance * *from_centre * *from_centre : 2 * word_variance;
  }
  return variance;
}

GaussianProcess::Prediction GaussianProcess::predict(const Parameters& parameters) const {
  const Point point = point_of(parameters);
  std::vector<double> row;
  row.reserve(points_.size());
  for (const Point& other : points_) row.push_back(level_variance + best_.signal * kernel(point, other));
  solve_lower(best_.factor, row);
  const double prior = level_variance + best_.signal * kernel(point, point);
  const double untried = untried_variance(point);
  const double model_variance = std::max(untried, prior - dot(row.data(), row.data(), row.size()));
  return {centre_ + dot(row.data(), best_.whitened.data(), row.size()), model_variance + best_.noise,
          model_variance, untried};
}

}  // namespace blomers::run_times
