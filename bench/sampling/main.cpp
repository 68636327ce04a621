// Replays traces of load under the adaptive interval, a plain ladder and a fixed period.
//
//     bench-sampling [DATA]     DATA/load/ holds CSV files of "timestamp,percent"
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "bench/sampling/traces/traces.hpp"
#include "core/error.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "subagents/polling/polling_settings.hpp"

namespace blomers::bench {
namespace {

/// What a policy sees depends on where it happens to start, so each is tried from this many points.
constexpr std::size_t starts = 24;

Trace read_trace(const std::filesystem::path& path) {
  Trace trace;
  const std::string text = read_text_file(path, mebibytes(256));
  for (const std::string_view line : split(text, "\n")) {
    if (const auto percent = parse_number<double>(trim(line.substr(line.rfind(',') + 1))))
      trace.push_back(*percent / 100);
  }
  if (trace.empty()) throw InputError({path.string()}, "it has no line of \"timestamp,percent\"");
  return trace;
}

Policy plain_ladder() {
  return [polling = subagents::PollingSettings{}, step = std::size_t{0}, last = -1.0](double used) mutable {
    const bool moved = std::abs(used - std::exchange(last, used)) > polling.sensitivity;
    step = moved ? 0 : std::min(step + 1, polling.steps.size() - 1);
    return polling.steps[step];
  };
}

Policy fixed_period() {
  return [](double /*used*/) { return Seconds{20}; };
}

void print_row(std::string_view name, const Trace& trace) {
  fmt::print("| {} | {} |", name, replay(trace, fixed_period()).spells);
  for (const auto make_policy : {adaptive_policy, plain_ladder, fixed_period}) {
    std::vector<Replay> runs;
    for (std::size_t start = 0; start < starts; ++start) runs.push_back(replay(trace, make_policy(), start));
    const auto [fewest, most] = std::ranges::minmax(runs, {}, &Replay::seen);
    fmt::print(" {:.1f}% |", 100.0 * std::ranges::max(runs, {}, &Replay::samples).samples /
                                 static_cast<double>(trace.size()));
    fmt::print(" {} |",
               runs[0].spells == 0 ? "" : fmt::format("{} ({} to {})", runs[0].seen, fewest.seen, most.seen));
  }
  fmt::print("\n");
}

void compare_policies(const std::filesystem::path& data) {
  std::set<std::filesystem::path> files;
  if (!data.empty()) files.insert(std::filesystem::directory_iterator(data / "load"), {});
  fmt::print(
      "| trace | spells | adaptive: samples | seen | plain ladder: samples | seen | fixed 20 s: samples | "
      "seen |\n");
  fmt::print("| --- | --- | --- | --- | --- | --- | --- | --- |\n");
  for (const std::filesystem::path& file : files) {
    if (file.extension() == ".csv") print_row(file.stem().string(), read_trace(file));
  }
  print_row("generated: random", generate_bursts({}, 1));
  print_row("generated: clustered", generate_bursts({.clustered = true}, 2));
  print_row("generated: dense", generate_bursts({.mean_gap = 12}, 3));
  print_row("generated: rare", generate_bursts({.mean_gap = 150, .longest = 6}, 4));
  print_row("generated: long", generate_bursts({.mean_gap = 60, .shortest = 4, .longest = 20}, 5));
  print_row("generated: noisy", generate_bursts({.longest = 6, .base = 0.3, .noise = 0.1}, 6));
}

}  // namespace
}  // namespace blomers::bench

int main(int argc, char** argv) {
  try {
    blomers::bench::compare_policies(argc > 1 ? argv[1] : "");
  } catch (const std::exception& error) {
    fmt::print(stderr, "bench-sampling: {}\n", error.what());
    return 2;
  }
}
