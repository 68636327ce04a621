#include "bench/planner/generate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/error.hpp"
#include "core/random.hpp"
#include "core/text.hpp"

namespace blomers::bench {
namespace {

std::vector<int> shuffled_machines(int machines, Random& random) {
  std::vector<int> order(machines);
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(order);
  return order;
}

std::string etc_row(int machines, std::uint64_t kind, Random& random) {
  const double size = 1 + random.unit() * (kind / 3 % 2 == 0 ? 3000 : 100);
  std::vector<double> times(machines);
  for (double& time : times) time = size * (1 + random.unit() * (kind / 6 % 2 == 0 ? 1000 : 10));
  // All, half or none of the machines keep one order of speed for every task.
  std::sort(times.begin(), times.begin() + machines * static_cast<int>(kind % 3) / 2);
  return fmt::format("{:.2f}\n", fmt::join(times, "\n"));
}

std::string jobshop_row(int machines, Random& random) {
  std::string row;
  for (const int machine : shuffled_machines(machines, random))
    row += fmt::format("{} {} ", machine, random.between(1, 99));
  return row + "\n";
}

std::string flexible_row(int machines, Random& random) {
  const int tasks = random.between((machines + 1) / 2, machines);
  std::string row = std::to_string(tasks);
  for (int task = 0; task < tasks; ++task) {
    std::vector<int> choices = shuffled_machines(machines, random);
    choices.resize(random.between(1, std::min(machines, 5)));
    row += fmt::format(" {}", choices.size());
    for (const int machine : choices) row += fmt::format(" {} {}", machine, random.between(1, 20));
  }
  return row + "\n";
}

/// Patterson's format. Resources are scarce, as in the hard classes of PSPLIB.
std::string project_text(int tasks, int resources, Random& random) {
  std::string text = fmt::format("{} {}\n", tasks, resources);
  for (int r = 0; r < resources; ++r) text += fmt::format("{} ", random.between(18, 30));
  for (int task = 1; task <= tasks; ++task) {
    text += fmt::format("\n{}", random.between(1, 10));
    for (int r = 0; r < resources; ++r)
      text += fmt::format(" {}", random.chance(0.8) ? random.between(1, 10) : 0);
    std::vector<int> successors;
    for (int later = task + 1; later <= std::min(task + 30, tasks); ++later) {
      if (random.chance(0.06)) successors.push_back(later);
    }
    text += fmt::format(" {} {}", successors.size(), fmt::join(successors, " "));
  }
  return text + "\n";
}

}  // namespace

std::string generate_problem(const std::string& format, int jobs, int machines, std::uint64_t seed) {
  Random random(seed);
  if (format == "project") return project_text(jobs, machines, random);
  const auto row = [&] {
    if (format == "etc") return etc_row(machines, seed, random);
    if (format == "jobshop") return jobshop_row(machines, random);
    if (format == "flexible") return flexible_row(machines, random);
    throw InputError("cannot generate the format " + in_quotes(format));
  };
  std::string text = fmt::format("{} {}\n", jobs, machines);
  for (int job = 0; job < jobs; ++job) text += row();
  return text;
}

}  // namespace blomers::bench
