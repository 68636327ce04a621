#include "bench/planner/job_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <vector>

#include "core/error.hpp"
#include "core/text.hpp"
#include "planner/formats/jobs.hpp"
#include "planner/formats/pools/benchmarks.hpp"
#include "planner/formats/pools/pools.hpp"
#include "planner/planner.hpp"

namespace blomers::bench {
namespace {

constexpr model::JobId running_id = 1;
constexpr model::Time month = 30 * 24 * 3600;

/// The elements of the two files. The nodes are named n0, n1 and so on, and are all of one size.
struct Files {
  std::string jobs;
  std::string resources;
  int nodes = 1;
  int cores = 1;

  void add_job(const std::string& name, const std::string& tasks, Setting setting) {
    jobs += fmt::format(R"(<job name="{}" user="ann"{}>{}</job>)", name,
                        setting == Setting::deadline ? R"( deadline="+30d")" : "", tasks);
  }
};

std::string small_job(Setting setting) {
  return fmt::format(R"(<job name="small" {}>
      <task name="a" estimate="2s" count="3"><needs node="spare"/></task>
      <task name="b" estimate="3s" cores="3" after="a"><needs node="spare"/></task></job>)",
                     setting == Setting::service ? R"(user="bob" priority="1")" : R"(user="ann")");
}

void add_running_tasks(Files& files, model::Situation& situation) {
  files.jobs += R"(<job name="running" user="eve">)";
  for (int node = 0; node < files.nodes; ++node) {
    const std::string name = fmt::format("n{}", node);
    files.jobs += fmt::format(R"(<task name="{}" estimate="1m" cores="{}"/>)", name, files.cores);
    situation.jobs[running_id][name] = {model::TaskProgress::State::running,
                                        {name},
                                        files.cores,
                                        situation.origin,
                                        situation.origin + std::chrono::minutes(1)};
  }
  files.jobs += "</job>";
}

model::NamedProblem read_files(Files files, const std::string& file, Setting setting) {
  model::Situation situation{system_clock().utc()};
  std::string pool = files.resources;
  for (int node = 0; node < files.nodes; ++node)
    pool += fmt::format(R"(<node name="n{}" cores="{}"/>)", node, files.cores);
  if (setting == Setting::beside || setting == Setting::service) {
    pool += R"(<node name="spare" cores="4"/>)";
    files.jobs += small_job(setting);
  }
  if (setting == Setting::service) add_running_tasks(files, situation);
  std::vector<model::Job> jobs =
      formats::read_jobs("<jobs>" + files.jobs + "</jobs>", file, situation.origin);
  jobs.back().id = running_id;
  model::NamedProblem named = model::make_problem(
      jobs, model::make_pool(formats::read_pool("<pool>" + pool + "</pool>", file)), situation);
  if (setting != Setting::service) return named;
  for (auto& node : named.problem.nodes) node.capacity.push_back({month, {}});
  named.earlier = planner::plan(named.problem, {.algorithm = model::Algorithm::heft});
  return named;
}

}  // namespace

Setting parse_setting(const std::string& name) {
  const std::map<std::string, Setting> settings{{"plain", Setting::plain},
                                                {"deadline", Setting::deadline},
                                                {"beside", Setting::beside},
                                                {"service", Setting::service}};
  if (!settings.contains(name)) throw InputError("there is no setting " + in_quotes(name));
  return settings.at(name);
}

model::Time delay_of(Setting setting) {
  return setting == Setting::service ? 60 : 0;
}

model::NamedProblem jobshop_as_jobs(std::string_view text, const std::string& file, Setting setting) {
  const model::Problem shop = formats::read_jobshop(text, file).problem;
  std::vector<std::string> jobs(shop.jobs.size());
  for (model::Index task = 0; task < std::ssize(shop.tasks); ++task) {
    std::string& tasks = jobs[shop.tasks[task].job];
    const model::Index node = shop.node_set_of(task).nodes.front();
    tasks += fmt::format(R"(<task name="t{}" estimate="{}s"{}><needs node="n{}"/></task>)", task,
                         shop.duration(task, node),
                         tasks.empty() ? "" : fmt::format(R"( after="t{}")", task - 1), node);
  }
  Files files{.nodes = static_cast<int>(shop.nodes.size())};
  for (std::size_t job = 0; job < jobs.size(); ++job)
    files.add_job(fmt::format("j{}", job), jobs[job], setting);
  return read_files(std::move(files), file, setting);
}

model::NamedProblem project_as_jobs(std::string_view text, const std::string& file, Setting setting) {
  std::istringstream numbers{std::string(text)};
  const auto next = [&](int most = 1'000'000) {
    int number = 0;
    if (numbers >> number && number >= 0 && number <= most) return number;
    throw InputError(fmt::format("{}: expected a number from 0 to {}", file, most));
  };
  const int count = next();
  const int resources = next();
  Files files{.cores = count};
  for (int r = 0; r < resources; ++r)
    files.resources += fmt::format(R"(<resource name="r{}" amount="{}"/>)", r, next());
  // A task's successors come later in the file, so its predecessors are known when it is read.
  std::vector<std::string> after(count + 1);
  std::string tasks;
  for (int task = 1; task <= count; ++task) {
    const int time = next();
    std::string needs = R"(<needs node="n0"/>)";
    for (int r = 0; r < resources; ++r) {
      if (const int amount = next(); amount > 0)
        needs += fmt::format(R"(<needs resource="r{}" amount="{}"/>)", r, amount);
    }
    for (int left = next(); left > 0; --left)
      after[next(count)] += time > 0 ? fmt::format(" t{}", task) : after[task];
    if (time == 0) continue;
    tasks += fmt::format(R"(<task name="t{}" estimate="{}s"{}>{}</task>)", task, time,
                         after[task].empty() ? "" : fmt::format(R"( after="{}")", after[task]), needs);
  }
  files.add_job("project", tasks, setting);
  return read_files(std::move(files), file, setting);
}

}  // namespace blomers::bench
