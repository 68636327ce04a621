#include "cli/options/simulate_setting.hpp"

#include <fmt/core.h>

#include "cli/options/load_levels.hpp"
#include "cli/options/readers.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "planner/formats/jobs.hpp"
#include "planner/formats/pools/pools.hpp"

namespace blomers::cli {
namespace {

using simulation::OutsideLoad;
using simulation::Workload;

constexpr int most_simulated_nodes = 2000;
constexpr int most_simulated_tasks = 200'000;

/// Whether `text` is the first of the two words.
bool is_first_word(std::string_view text, std::string_view first, std::string_view second) {
  if (equals_ignoring_case(trim(text), first)) return true;
  if (equals_ignoring_case(trim(text), second)) return false;
  throw InputError(fmt::format("{} is neither {} nor {}", in_quotes(text), first, second));
}

Seconds parse_at_least(std::string_view text, Seconds least) {
  const Seconds time = parse_duration(text);
  if (time < least) throw InputError(fmt::format("it must be {} or more", format_duration(least)));
  return time;
}

std::vector<float> read_outside_load(const std::string& file) {
  std::vector<load::TracePoint> points = read_trace(file);
  const Seconds length = load::trace_length(points);
  if (length < std::chrono::hours{1} || length > std::chrono::days{3660})
    throw InputError({file}, "a trace of outside load must cover from an hour to ten years");
  // The rest would never be reached, and every node holds a copy.
  const auto count =
      static_cast<std::size_t>(std::min<Seconds>(length, std::chrono::days{90}) / simulation::sample_period);
  const load::Profile profile = load::trace_profile(std::move(points));
  constexpr int probes = 10;
  std::vector<float> shares(count);
  for (std::size_t probe = 0; probe < count * probes; ++probe) {
    const Seconds time = simulation::sample_period * (static_cast<double>(probe) + 0.5) / probes;
    shares[probe / probes] += static_cast<float>(profile(time) / probes);
  }
  return shares;
}

std::vector<model::Node> read_nodes(const std::string& file) {
  std::vector<model::Node> nodes =
      model::make_pool(formats::read_pool(read_text_file(file, formats::max_input_size), file)).nodes;
  std::erase_if(nodes, [](const model::Node& node) { return !node.unavailable.empty(); });
  if (nodes.empty() || nodes.size() > most_simulated_nodes)
    throw InputError({file}, fmt::format("a simulation needs from 1 to {} nodes that are not drained",
                                         most_simulated_nodes));
  return nodes;
}

swf::Log read_jobs_log(const std::string& file, std::optional<int> first) {
  swf::Log log = swf::read_log(read_text_file(file, swf::max_file_size), file);
  if (first && *first < std::ssize(log.jobs)) log.jobs.resize(*first);
  return log;
}

}  // namespace

void SettingOptions::declare(const Command& command) {
  using Text = const std::string&;
  command
      .argument("LOG", log_, "Jobs to replay, in the Standard Workload Format (default: generated ones)",
                Command::Need::optional)
      .option(
          "--workload", "NAME",
          [this](Text text) {
            workload_ = is_first_word(text, "batch", "stream") ? Workload::batch : Workload::stream;
          },
          "batch (the default): staged jobs, all at once, on mixed nodes; stream: jobs that arrive at a "
          "parallel computer")
      .option("--tasks", "N", number_into(tasks_, 1, most_simulated_tasks),
              "How many tasks to generate (default 1000), or to take from the start of the log")
      .option("--nodes", "N", number_into(nodes_, 1, most_simulated_nodes),
              "A batch's nodes, or a stream's processors (default 115)")
      .option("--pool", "FILE", pool_, "Run the batch on the nodes of this pool file")
      .option("--demand", "SHARE", parse_into(demand_, parse_percentage),
              "The share of the computer's capacity that a stream requests (default 70%)")
      .option(
          "--outside", "NAME",
          [this](Text text) {
            outside_ = is_first_word(text, "office", "none") ? OutsideLoad::office : OutsideLoad::none;
          },
          "Outside load on the nodes: office (the default for a batch) or none")
      .option("--trace", "FILE", traces_,
              "Outside load from a CSV of timestamp,percentage; may be repeated, and each node replays one")
      .option("--ceiling", "SHARE", parse_into(ceiling_, parse_percentage),
              "The use that a node should not exceed (default 80% for a batch with outside load, else 100%)")
      .option(
          "--fail-every", "TIME",
          [this](Text text) { uptime_ = parse_at_least(text, std::chrono::hours{1}); },
          "A node's mean time between failures (default: none fails)")
      .option(
          "--repair", "TIME", [this](Text text) { repair_ = parse_at_least(text, Seconds{1}); },
          "The mean time that a failed node is down (default 1h)");
}

Workload SettingOptions::workload() const {
  return log_.empty() ? workload_.value_or(Workload::batch) : Workload::log;
}

void SettingOptions::refuse_contradictions() const {
  if (!log_.empty() && (workload_ || nodes_))
    throw InputError("a log brings its own jobs and computer, so it takes no --workload or --nodes");
  if (!pool_.empty() && workload() != Workload::batch) throw InputError("--pool is for a batch");
  if (!pool_.empty() && nodes_) throw InputError("give --pool or --nodes, not both");
  if (demand_ && workload() != Workload::stream) throw InputError("--demand is for --workload stream");
  if (outside_ && !traces_.empty()) throw InputError("give --outside or --trace, not both");
  if (repair_ && !uptime_) throw InputError("--repair needs --fail-every");
}

simulation::ScenarioOptions SettingOptions::read() const {
  refuse_contradictions();
  simulation::ScenarioOptions setting{.workload = workload()};
  const bool batch = setting.workload == Workload::batch;
  setting.tasks = tasks_.value_or(setting.tasks);
  setting.machines = nodes_.value_or(setting.machines);
  setting.demand = demand_.value_or(setting.demand);
  if (!log_.empty()) setting.log = read_jobs_log(log_, tasks_);
  if (!pool_.empty()) setting.pool = read_nodes(pool_);
  for (const std::string& file : traces_) setting.traces.push_back(read_outside_load(file));
  setting.outside = traces_.empty() ? outside_.value_or(batch ? OutsideLoad::office : OutsideLoad::none)
                                    : OutsideLoad::recorded;
  setting.ceiling = ceiling_.value_or(batch && setting.outside != OutsideLoad::none ? 0.8 : 1);
  setting.failures = {uptime_.value_or(Seconds{0}), repair_.value_or(setting.failures.mean_repair)};
  return setting;
}

std::string describe(const simulation::ScenarioOptions& setting) {
  std::string text;
  if (setting.workload == Workload::batch) {
    text = fmt::format("A batch of {} tasks on {} nodes", setting.tasks,
                       setting.pool.empty() ? setting.machines : std::ssize(setting.pool));
  } else if (setting.workload == Workload::stream) {
    text = fmt::format("A stream of {} jobs on {} processors", setting.tasks, setting.machines);
  } else {
    text = fmt::format("A log of {} jobs on {} processors", setting.log.jobs.size(), setting.log.processors);
    if (setting.log.skipped > 0) text += fmt::format(" (without {} incomplete records)", setting.log.skipped);
  }
  if (setting.outside != OutsideLoad::none)
    text += setting.outside == OutsideLoad::office ? ", office load" : ", recorded load";
  if (setting.ceiling < 1) text += fmt::format(", a ceiling of {:g}%", 100 * setting.ceiling);
  if (setting.failures.mean_uptime > Seconds{0})
    text += fmt::format(", failures every {}", format_duration(setting.failures.mean_uptime));
  return text;
}

}  // namespace blomers::cli
