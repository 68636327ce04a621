#include "subagents/cpu/parsers.hpp"

#include <array>

#include "subagents/kernel/fields.hpp"

namespace blomers::subagents::kernel {
namespace {

constexpr unsigned most_processors = 1 << 16;

/// The two columns of guest time after these repeat time that is in `user` and `nice`.
enum StatColumn { user, nice, system, idle, iowait, irq, softirq, steal, stat_columns };

/// What each architecture calls the model, the best first.
constexpr std::array<std::string_view, 6> model_keys{"model name", "cpu model", "cpu",
                                                     "uarch",      "Model",     "Hardware"};

}  // namespace

void parse_stat(std::string_view text, CpuTimes& times) {
  times.all.reset();
  times.processors.clear();
  // Processors come first, and the long lines after them are of no use.
  while (text.starts_with("cpu")) {
    std::string_view line = take_line(text);
    const std::string_view label = take_field(line).substr(3);
    std::array<double, stat_columns> column{};
    int count = 0;
    for (std::optional<std::uint64_t> value; count < stat_columns && (value = take_number(line));) {
      column[count++] = static_cast<double>(*value);
    }
    if (count <= idle) continue;
    times.has_iowait = count > iowait;
    times.has_steal = count > steal;
    const Ticks ticks{.user = column[user] + column[nice],
                      .system = column[system] + column[irq] + column[softirq],
                      .idle = column[idle],
                      .iowait = column[iowait],
                      .steal = column[steal]};
    const int number = parse_number<int>(label).value_or(-1);
    const int previous = times.processors.empty() ? -1 : times.processors.back().number;
    if (label.empty()) times.all = ticks;
    if (number > previous) times.processors.push_back({number, ticks});
  }
}

CpuInfo parse_cpuinfo(std::string_view text) {
  CpuInfo info;
  const auto* best_key = model_keys.end();
  int number = 0;
  while (!text.empty()) {
    std::string_view line = take_line(text);
    const std::string_view key = trim(take_until(line, ':'));
    if (key == "processor") number = first_number<int>(line).value_or(number);
    if (const auto megahertz = key == "cpu MHz" ? first_number<float>(line) : std::nullopt; megahertz > 0) {
      info.frequencies.push_back({number, std::round(*megahertz * 1e3) * 1e3});
    }
    if (const auto* found = std::find(model_keys.begin(), best_key, key); found != best_key) {
      best_key = found;
      info.model = trim(line);
    }
  }
  return info;
}

std::vector<bool> parse_processor_list(std::string_view text) {
  std::vector<bool> listed;
  for (std::string_view range : split(text, ",\n")) {
    const std::optional<unsigned> first = parse_number<unsigned>(take_until(range, '-'));
    const std::optional<unsigned> last = range.empty() ? first : parse_number<unsigned>(range);
    if (!first || !last || *first > *last || *last >= most_processors) return {};
    listed.resize(std::max<std::size_t>(listed.size(), *last + 1));
    std::fill(listed.begin() + *first, listed.begin() + *last + 1, true);
  }
  return listed;
}

}  // namespace blomers::subagents::kernel
