#include "bench/real_end/workload.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <set>

#include "core/file.hpp"
#include "planner/import/import.hpp"
#include "simulation/workloads/distributions.hpp"

namespace blomers::real_end {
namespace {

using simulation::normal;
using simulation::uniform;

/// Work is scaled so that no plan can take less. A greedy run then takes about 25 s.
constexpr Seconds least_makespan{18};

/// Names tell nothing of speeds.
std::vector<Node> mixed_nodes(int sets, Random& random) {
  std::vector<Node> nodes;
  for (int set = 0; set < sets; ++set)
    nodes.insert(nodes.end(), {{"", 8, 2}, {"", 4, 1}, {"", 4, 1}, {"", 4, 0.5}});
  random.shuffle(nodes);
  for (std::size_t node = 0; node < nodes.size(); ++node) nodes[node].name = fmt::format("n{:02}", node + 1);
  return nodes;
}

std::string random_word(Random& random) {
  std::string word;
  for (int letter = 0; letter < 7; ++letter) word += static_cast<char>('a' + random.below(26));
  return word;
}

/// Times are log-normal. If `sizes_tell`, they follow the sizes of the files, give or take a third.
void add_sweep(Workload& workload, Job job, int inputs, bool sizes_tell, Random& random) {
  std::set<std::string> words;
  while (std::ssize(words) < inputs) words.insert(random_word(random));
  const double spread = uniform(random, 0.6, 1.1);
  int copy = 0;
  for (const std::string& word : words) {
    const double length = std::exp(normal(random, spread));
    const double mebibytes_read = sizes_tell ? length * std::exp(normal(random, 0.3)) : 1;
    workload.steps.push_back({.job = workload.jobs.size(),
                              .name = fmt::format("convert[{}]", copy++),
                              .program = "convert",
                              .input = fmt::format("{}/{}", job.name, word),
                              .length = Seconds{length},
                              .size = {std::llround(mebibytes_read * (1 << 20))}});
  }
  job.is_sweep = true;
  workload.jobs.push_back(std::move(job));
}

/// Each sample goes through the same programs, and a large sample is slow in all. A last step joins them.
void add_stages(Workload& workload, Job job, int samples, Random& random) {
  constexpr std::array programs{"trim", "align", "sort", "call"};
  std::array widths{1, 4, 2, 1 << random.below(3)};
  random.shuffle(widths);
  std::array<double, programs.size()> lengths{};
  for (double& length : lengths) length = simulation::log_uniform(random, 0.5, 3);
  Step merge{workload.jobs.size(), "merge", "merge", job.name, 4 << random.below(2)};
  merge.length = Seconds{uniform(random, 0.5, 2)};
  for (int sample = 0; sample < samples; ++sample) {
    const std::string input = random_word(random);
    const double size = std::exp(normal(random, 0.4));
    for (std::size_t stage = 0; stage < programs.size(); ++stage) {
      Step step{merge.job, fmt::format("{}-{}", programs[stage], input), programs[stage], input,
                widths[stage]};
      if (stage > 0) step.after = {workload.steps.size() - 1};
      step.length = Seconds{lengths[stage] * size * std::exp(normal(random, 0.2))};
      workload.steps.push_back(std::move(step));
    }
    merge.after.push_back(workload.steps.size() - 1);
  }
  workload.steps.push_back(std::move(merge));
  workload.jobs.push_back(std::move(job));
}

/// The tasks of one program have names that differ only in their numbers.
void add_trace(Workload& workload, const std::string& file) {
  const model::Job trace = foreign::read_job_file(read_text_file(file, formats::max_input_size), file, {},
                                                  foreign::process_context())
                               .jobs.front();
  std::map<std::string, std::size_t> steps;
  for (const int position : model::precedence_order(trace)) {
    const model::Task& task = trace.tasks[position];
    const std::string number = std::to_string(workload.steps.size());
    Step step{0, "t" + number, task.name, number, std::min(task.cores, 4)};
    std::erase_if(step.program, [](unsigned char letter) { return std::isalpha(letter) == 0; });
    for (const model::Dependency& before : task.after) step.after.push_back(steps.at(before.task));
    step.length = task.estimate;
    steps[task.name] = workload.steps.size();
    workload.steps.push_back(std::move(step));
  }
  workload.jobs.push_back({"trace", "ann"});
}

/// By the greater of two bounds: all work spread over all cores, and the longest chain on the fastest node.
void scale(Workload& workload) {
  double power = 0;
  double fastest = 0;
  for (const Node& node : workload.nodes) {
    power += (node.cores - node.busy) * node.speed;
    fastest = std::max(fastest, node.speed);
  }
  Seconds work{0};
  std::vector<Seconds> chains;
  for (const Step& step : workload.steps) {
    work += step.length * step.cores;
    Seconds start{0};
    for (const std::size_t before : step.after) start = std::max(start, chains[before]);
    chains.push_back(start + step.length);
  }
  const double factor = least_makespan / std::max(work / power, std::ranges::max(chains) / fastest);
  for (Step& step : workload.steps) step.length = std::max(step.length * factor, Seconds{0.01});
}

/// Outside sweeps, a user guesses one time for each program: 1 to 4 times its mean.
void add_guesses(Workload& workload, Random& random) {
  std::map<std::pair<std::size_t, std::string>, std::vector<Step*>> by_program;
  for (Step& step : workload.steps) {
    if (!workload.jobs[step.job].is_sweep) by_program[{step.job, step.program}].push_back(&step);
  }
  for (const auto& [program, steps] : by_program) {
    Seconds sum{0};
    for (const Step* step : steps) sum += step->length;
    const Seconds guess = sum / static_cast<double>(steps.size()) * uniform(random, 1, 4);
    for (Step* step : steps) step->guess = guess;
  }
}

}  // namespace

Workload make_workload(const std::string& kind, std::uint64_t seed, const std::vector<std::string>& traces) {
  Random random(seed * kinds.size() + (std::ranges::find(kinds, kind) - kinds.begin()));
  Workload workload{kind, seed, mixed_nodes(kind == "large" ? 4 : 1, random)};
  if (kind == "trace") {
    add_trace(workload, traces.at(seed % traces.size()));
  } else if (kind == "stages" || kind == "large") {
    add_stages(workload, {kind, "ann"}, random.between(12, 24) * (kind == "large" ? 4 : 1), random);
  } else if (kind == "arrivals") {
    add_sweep(workload, {"first", "ann"}, 70, false, random);
    add_stages(workload, {"second", "bob", Seconds{3}}, 6, random);
    add_sweep(workload, {"third", "ann", Seconds{8}}, 40, false, random);
  } else {
    add_sweep(workload, {kind, "ann"}, 150, kind == "files", random);
  }
  if (kind == "loaded") {
    Node& node = workload.nodes[random.below(workload.nodes.size())];
    node.busy = node.cores / 2;
  }
  scale(workload);
  add_guesses(workload, random);
  return workload;
}

Seconds run_time(const Step& step, const Node& node, int held) {
  return step.length / node.speed * std::max(1.0, static_cast<double>(node.busy + held) / node.cores);
}

std::string job_file(const Workload& workload, std::size_t job) {
  const std::string& name = workload.jobs[job].name;
  const std::string task = fmt::format("<task speculative='{}'", workload.speculative);
  if (workload.jobs[job].is_sweep) {
    return fmt::format(
        "<job name='{0}'>{1} name='convert' command='./convert \"$F\"'><sweep name='F' "
        "files='{0}/*'/></task></job>",
        name, task);
  }
  std::string text = fmt::format("<job name='{}'>\n", name);
  for (const Step& step : workload.steps) {
    if (step.job != job) continue;
    text += fmt::format("{} name='{}' cores='{}' estimate='{:.3f}s' command='./{} {}'", task, step.name,
                        step.cores, step.guess.value().count(), step.program, step.input);
    std::vector<std::string_view> after;
    after.reserve(step.after.size());
    for (const std::size_t before : step.after) after.push_back(workload.steps[before].name);
    text += after.empty() ? "/>\n" : fmt::format(" after='{}'/>\n", fmt::join(after, " "));
  }
  return text + "</job>\n";
}

std::string pool_file(const Workload& workload) {
  std::string text = "<pool>\n";
  for (const Node& node : workload.nodes) {
    text += fmt::format("<node name='{}'{}/>\n", node.name,
                        workload.speeds_given ? fmt::format(" speed='{}'", node.speed) : "");
  }
  return text + "</pool>\n";
}

model::Job read_job(const Workload& workload, std::size_t job) {
  std::vector<std::string> files;
  std::vector<Bytes> sizes;
  for (const Step& step : workload.steps) {
    if (step.job != job) continue;
    files.push_back(step.input);
    sizes.push_back(step.size);
  }
  const auto find = [&](const std::string& /*pattern*/, const std::string& /*folder*/) { return files; };
  model::Job read = formats::read_jobs(job_file(workload, job), "job.xml", {}, find).front();
  read.user = workload.jobs[job].user;
  if (workload.jobs[job].is_sweep) read.tasks.front().input_sizes = std::move(sizes);
  return read;
}

}  // namespace blomers::real_end
