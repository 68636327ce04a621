// Scores forecasts and learned run times against their targets. No figure depends on the machine.
//
//     bench-forecast [DATA]     DATA/load/ holds CSV files of "timestamp,value", and DATA/swf/ logs
#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "bench/forecast/cases/runs.hpp"
#include "bench/forecast/cases/series.hpp"
#include "core/file.hpp"
#include "reports/forecast/csv.hpp"

namespace blomers::bench {
namespace {

using std::chrono::hours;
using NamedSeries = std::vector<std::pair<std::string, std::vector<forecast::Sample>>>;

std::set<std::filesystem::path> files_in(const std::filesystem::path& data, const char* folder,
                                         const char* extension) {
  std::set<std::filesystem::path> files;
  if (!data.empty()) files.insert(std::filesystem::directory_iterator(data / folder), {});
  std::erase_if(files, [&](const std::filesystem::path& file) { return file.extension() != extension; });
  return files;
}

/// Gives whether the targets are met.
bool score_series(std::string_view title, const NamedSeries& all) {
  constexpr std::array<Seconds, 3> horizons{hours{1}, std::chrono::minutes{15}, hours{6}};
  constexpr std::array strides{7, 29, 29};  // primes, so that forecasts start at every time of day
  fmt::print("| {} | 1 h: error | in interval | 15 min: error | in interval | 6 h: error | in interval |\n",
             title);
  fmt::print("| --- | --- | --- | --- | --- | --- | --- |\n");
  std::array<ForecastScore, horizons.size()> means;
  for (const auto& [name, samples] : all) {
    fmt::print("| {} |", name);
    for (std::size_t i = 0; i < horizons.size(); ++i) {
      const ForecastScore score = score_forecasts(samples, horizons[i], hours{24}, strides[i]);
      fmt::print(" {:.3f} | {:.1f}% |", score.error_ratio, 100 * score.coverage);
      means[i].error_ratio += score.error_ratio / static_cast<double>(all.size());
      means[i].coverage += score.coverage / static_cast<double>(all.size());
    }
    fmt::print("\n");
  }
  fmt::print("| mean |");
  for (const ForecastScore& mean : means)
    fmt::print(" {:.3f} | {:.1f}% |", mean.error_ratio, 100 * mean.coverage);
  fmt::print("\n\n");
  return means[0].error_ratio <= 0.9 && means[0].coverage >= 0.85 && means[0].coverage <= 0.95;
}

bool score_all_series(const std::filesystem::path& data) {
  NamedSeries recorded;
  for (const std::filesystem::path& file : files_in(data, "load", ".csv"))
    recorded.emplace_back(file.stem(),
                          forecast::read_samples(read_text_file(file, forecast::max_csv_size), file));
  NamedSeries generated;
  for (const auto& [name, kind] : load_kinds())
    generated.emplace_back(name, generate_load(kind, generated.size() + 1, 21));
  const bool met = recorded.empty() || score_series("recorded", recorded);
  return score_series("generated", generated) && met;
}

bool score_run_times(const std::filesystem::path& data) {
  bool met = true;
  fmt::print("| runs | learned | mean of the last two | user's own | ended by the cautious time |\n");
  fmt::print("| --- | --- | --- | --- | --- |\n");
  for (const std::filesystem::path& file : files_in(data, "swf", ".swf")) {
    const RunTimeScore score = score_log(swf::read_log(read_text_file(file, swf::max_file_size), file));
    fmt::print("| {} | {:.3f} | {:.3f} | {:.3f} | {:.1f}% |\n", file.stem().string(), score.accuracy,
               score.last_two, score.users_own, 100 * score.within_cautious);
    met = met && score.accuracy >= 0.6;
  }
  constexpr int seeds = 10;
  for (const NamedSweep& sweep : sweep_kinds()) {
    RunTimeScore mean;
    for (int seed = 1; seed <= seeds; ++seed) {
      const RunTimeScore score = score_sweep(sweep, seed);
      mean.accuracy += score.accuracy / seeds;
      mean.last_two += score.last_two / seeds;
      mean.within_cautious += score.within_cautious / seeds;
    }
    fmt::print("| sweep of {} | {:.3f} | {:.3f} | | {:.1f}% |\n", sweep.name, mean.accuracy, mean.last_two,
               100 * mean.within_cautious);
    met = met && mean.accuracy >= 0.9;
  }
  return met;
}

}  // namespace
}  // namespace blomers::bench

int main(int argc, char** argv) {
  try {
    const std::filesystem::path data = argc > 1 ? argv[1] : "";
    const bool forecasts = blomers::bench::score_all_series(data);
    const bool run_times = blomers::bench::score_run_times(data);
    fmt::print("\nforecasts (1 h: mean error at most 0.9, 85 to 95% in the interval): {}\n",
               forecasts ? "met" : "missed");
    fmt::print("run times (0.60 on a log, 0.90 in a sweep): {}\n", run_times ? "met" : "missed");
    return forecasts && run_times ? 0 : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "bench-forecast: {}\n", error.what());
    return 2;
  }
}
