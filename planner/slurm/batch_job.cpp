#include "planner/slurm/batch_job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/text.hpp"
#include "planner/formats/commands.hpp"
#include "planner/slurm/identity.hpp"
#include "planner/slurm/ranges.hpp"
#include "planner/slurm/resources.hpp"
#include "planner/slurm/values.hpp"

namespace blomers::slurm {
namespace {

using Variables = std::vector<model::Variable>;

/// Slurm's default KillWait.
constexpr Seconds kill_wait{30};

void set_variable(Variables& variables, std::string_view name, const std::string& value) {
  const auto found = std::ranges::find(variables, name, &model::Variable::name);
  if (found == variables.end()) return variables.push_back({std::string(name), value});
  found->value = value;
}

/// Separated by commas that are not within quotes.
Words export_items(std::string_view list) {
  Words items(1);
  char quote = 0;
  for (const char letter : list) {
    if (quote == 0 && letter == ',') {
      items.emplace_back();
    } else if (quote == 0 ? (letter == '"' || letter == '\'') &&
                                (items.back().empty() || items.back().ends_with('='))
                          : letter == quote) {
      quote = quote == 0 ? letter : '\0';
    } else {
      items.back() += letter;
    }
  }
  std::erase(items, "");
  return items;
}

std::string absolute_path(const std::string& folder, const std::string& path) {
  std::string joined = (std::filesystem::path(folder) / path).string();
  if (path.find("..") == std::string::npos) joined = std::filesystem::path(joined).lexically_normal();
  if (joined.size() > 1 && joined.ends_with('/')) joined.pop_back();
  return joined;
}

void add_dependency(model::Job& job, std::string_view entry, Options& options) {
  using On = model::JobDependency::On;
  const std::vector<std::string_view> parts = split(entry, ":");
  const std::string type = parts.empty() ? "" : to_lower(trim(parts.front()));
  if (type == "singleton") {
    job.singleton = true;
    return;
  }
  const bool is_bare_id = !type.empty() && type.front() >= '0' && type.front() <= '9';
  const std::map<std::string, On> types{{"after", On::start},        {"afterany", On::end},
                                        {"afterok", On::success},    {"aftercorr", On::success},
                                        {"afternotok", On::failure}, {"afterburstbuffer", On::end}};
  if (!is_bare_id && (!types.contains(type) || parts.size() < 2))
    throw Rejection("Job dependency problem: " + in_quotes(entry) + " is not like afterok:12");
  for (std::size_t at = is_bare_id ? 0 : 1; at < parts.size(); ++at) {
    const std::string_view id = parts[at].substr(0, parts[at].find('+'));
    if (id != parts[at]) options.warn("dependency", "has a delay, which is ignored");
    for (const JobReference& other : parse_job_references(id)) {
      const model::JobDependency whole{
          .job = other.id, .on = is_bare_id ? On::end : types.at(type), .each = type == "aftercorr"};
      if (other.indices.empty()) job.after_jobs.push_back(whole);
      for (const int index : other.indices) job.after_jobs.emplace_back(whole).task = element_task(index);
    }
  }
}

void add_dependencies(model::Job& job, Options& options) {
  const std::string list = options.text("dependency");
  job.after_any = list.find('?') != std::string::npos;
  if (job.after_any && list.find(',') != std::string::npos)
    throw Rejection(R"(Job dependency problem: "," and "?" cannot be mixed)");
  for (const std::string_view entry : split(list, ",?")) add_dependency(job, entry, options);
  if (job.after_any && std::ranges::any_of(split(list, "?"), [](std::string_view entry) {
        return std::ranges::count(entry, ':') > 1;
      }))
    options.warn("dependency", "is met by any one of the jobs that it lists");
  if (to_lower(options.text("kill-on-invalid-dep")) == "no")
    options.warn("kill-on-invalid-dep", "is ignored: a job whose dependency can never hold is cancelled");
}

void add_announcements(model::Job& job, Options& options, const std::string& user) {
  using On = model::Announcement::On;
  const std::string recipients = options.text("mail-user", user);
  std::vector<On> events;
  Words others;
  for (const std::string& type : options.list("mail-type")) {
    const std::string event = to_lower(type);
    if (event == "begin" || event == "all") events.push_back(On::start);
    if (event == "end" || event == "all") events.push_back(On::end);
    if (event == "fail") events.push_back(On::failure);
    if (std::ranges::count(split("begin end fail all none"), event) == 0) others.push_back(type);
  }
  if (!others.empty()) options.warn("mail-type", "is honoured only for BEGIN, END and FAIL");
  const bool hears_of_every_end = std::ranges::count(events, On::end) > 0;
  for (const On event : {On::start, hears_of_every_end ? On::end : On::failure}) {
    if (std::ranges::count(events, event) == 0) continue;
    for (const std::string_view to : split(recipients, ", "))
      job.announcements.push_back({std::string(to), event});
  }
}

void add_scheduling(model::Job& job, Options& options, Timestamp now) {
  const auto moment = [now](std::string_view text) { return parse_moment(text, now); };
  const auto level = [](std::string_view text) {
    const std::optional<std::int64_t> number = text.empty() ? 100 : parse_number<std::int64_t>(text);
    if (!number) throw InputError(in_quotes(text) + " is not a whole number");
    return static_cast<int>(std::clamp<std::int64_t>(*number, -model::max_priority, model::max_priority));
  };
  job.start = options.read("begin", moment);
  job.deadline = options.read("deadline", moment);
  options.warn("deadline", "does not end the job: one that misses it is marked late");
  const int nice = options.read("nice", level).value_or(0);
  job.priority = options.read("priority", level).value_or(-nice);
  job.hold = options.has("hold");
  job.stay = true;  // its ID and its files mean nothing at another site
}

void add_array(model::Job& job, model::Task& task, const Options& options) {
  std::optional<ArrayRange> array;
  try {
    array = options.read("array", parse_array);
  } catch (const InputError& error) {
    throw Rejection(fmt::format("Invalid job array specification: {}", error.what()));
  }
  if (!array) return;
  task.count = static_cast<int>(array->indices.size());
  job.max_running = array->max_running;
  if (array->indices.back() != *task.count - 1) task.indices = std::move(array->indices);
}

void add_streams(model::Job& job, model::Task& task, const Options& options) {
  const auto stream = [&](const char* name, std::string_view otherwise) {
    const std::string pattern = options.text(name, otherwise);
    set_label(job, name, equals_ignoring_case(pattern, "none") ? "/dev/null" : pattern);
  };
  stream("output", task.count ? "slurm-%A_%a.out" : "slurm-%j.out");
  stream("error", "");
  stream("input", "");
  const auto appends = [](std::string_view mode) {
    if (mode.empty() || std::string_view("aAtT").find(mode.front()) == std::string_view::npos)
      throw InputError(in_quotes(mode) + " is not append or truncate");
    return mode.front() == 'a' || mode.front() == 'A';
  };
  task.execution.append = options.read("open-mode", appends).value_or(false);
}

/// A script that calls srun must get ours, since a real one knows nothing of its job.
void put_commands_first(Variables& variables, const std::string& folder) {
  const auto path = std::ranges::find(variables, "PATH", &model::Variable::name);
  const std::string rest = path != variables.end() ? path->value : "/usr/local/bin:/usr/bin:/bin";
  for (const std::string_view entry : split(rest, ":")) {
    std::error_code unseen;
    if (std::filesystem::equivalent(entry, folder, unseen)) return;
    if (std::filesystem::exists(std::filesystem::path(entry) / "srun", unseen)) break;
  }
  set_variable(variables, "PATH", folder + ':' + rest);
}

bool names_slurm_command(std::string_view script) {
  return std::ranges::any_of(
      split("srun sbatch squeue scancel sacct sinfo scontrol"),
      [script](std::string_view name) { return script.find(name) != std::string_view::npos; });
}

/// Those that are the same for every attempt. `orders::add_slurm_attempt` sets the others.
Variables job_variables(const Options& options, const Submitter& submitter, int tasks) {
  const std::string exports = options.text("export", "ALL");
  Variables variables = exported_variables(exports, submitter.variables);
  const auto set = [&](std::string_view name, const auto& value) {
    set_variable(variables, name, fmt::format("{}", value));
  };
  // As in Slurm, what finds the cluster is passed on whatever --export says.
  for (const auto& [name, value] : submitter.variables) {
    if (name == "BLOMERS_SERVER") set(name, value);
  }
  set("SLURM_SUBMIT_DIR", submitter.directory);
  set("SLURM_SUBMIT_HOST", submitter.host);
  set("SLURM_JOB_UID", submitter.uid);
  set("SLURM_JOB_GID", submitter.gid);
  if (!equals_ignoring_case(exports, "ALL")) set("SLURM_EXPORT_ENV", exports);
  if (options.has("ntasks ntasks-per-node tasks-per-node ntasks-per-gpu")) {
    set("SLURM_NTASKS", tasks);
    set("SLURM_NPROCS", tasks);
  }
  const std::map<std::string_view, std::string_view> as_given{
      {"account", "SLURM_JOB_ACCOUNT"},
      {"qos", "SLURM_JOB_QOS"},
      {"dependency", "SLURM_JOB_DEPENDENCY"},
      {"cpus-per-task", "SLURM_CPUS_PER_TASK"},
      {"cpus-per-gpu", "SLURM_CPUS_PER_GPU"},
      {"ntasks-per-node tasks-per-node", "SLURM_NTASKS_PER_NODE"},
      {"gpus", "SLURM_GPUS"},
      {"gpus-per-node", "SLURM_GPUS_PER_NODE"},
      {"gpus-per-task", "SLURM_GPUS_PER_TASK"},
      {"ntasks-per-gpu", "SLURM_NTASKS_PER_GPU"}};
  for (const auto& [option, name] : as_given) {
    if (options.has(option)) set(name, options.text(option));
  }
  if (options.has("overcommit")) set("SLURM_OVERCOMMIT", 1);
  if (options.has("open-mode")) set("SLURM_OPEN_MODE", to_lower(options.text("open-mode").substr(0, 1)));
  if (const Options::Given* const memory = options.find("mem mem-per-cpu mem-per-gpu")) {
    const char* const unit = memory->name == "mem" ? "NODE" : memory->name == "mem-per-cpu" ? "CPU" : "GPU";
    set(fmt::format("SLURM_MEM_PER_{}", unit), parse_memory(memory->value).count >> 20);
  }
  return variables;
}

void record_options(model::Job& job, Options& options) {
  for (const char* const name : {"account", "comment", "constraint", "cpus-per-task", "dependency", "exclude",
                                 "nodelist", "qos", "signal", "wckey"})
    set_label(job, name, options.text(name));
  const std::string partitions = options.text("partition");
  set_label(job, "partition", partitions.substr(0, partitions.find(',')));
  for (const char* const name : {"account", "qos", "wckey"})
    options.warn(name, "is recorded, and has no other effect");
  options.warn("constraint", "is not supported, so the job may run on any node");
  if (const Options::Given* const last = options.find("requeue no-requeue");
      last != nullptr && last->name != "requeue")
    options.warn("no-requeue", "is ignored: a job whose node is lost runs again");
  // These allow what Slurm may do, or ask for what is always done.
  std::ignore = options.has("ignore-pbs oversubscribe time-min use-min-nodes wait-all-nodes");
}

}  // namespace

std::vector<model::Variable> exported_variables(std::string_view list,
                                                const std::vector<model::Variable>& all) {
  const Words items = export_items(list);
  const auto is_all = [](const std::string& item) { return equals_ignoring_case(item, "ALL"); };
  Variables variables = items.empty() || std::ranges::any_of(items, is_all) ? all : Variables();
  for (const std::string& item : items) {
    if (is_all(item) || equals_ignoring_case(item, "NONE") || equals_ignoring_case(item, "NIL")) continue;
    if (const std::size_t equals = item.find('='); equals != std::string::npos) {
      set_variable(variables, item.substr(0, equals), item.substr(equals + 1));
    } else if (const auto own = std::ranges::find(all, item, &model::Variable::name); own != all.end()) {
      set_variable(variables, item, own->value);
    }
  }
  return variables;
}

model::Job batch_job(const Script& script, Options& options, const Submitter& submitter) {
  model::Job job;
  job.name = options.text("job-name");
  if (trim(job.name).empty())
    job.name = script.file.empty() ? "sbatch" : std::filesystem::path(script.file).filename();
  job.directory = absolute_path(submitter.directory, options.text("chdir"));
  job.umask = submitter.umask;

  model::Task task{
      .name = std::string(batch_task), .estimate = model::assumed_estimate, .estimate_given = false};
  task.command = formats::script_command(script.text, script.arguments);
  task.execution.script = script.text;
  task.execution.time_limit = options.read("time", parse_time_limit).value_or(std::nullopt);
  task.execution.grace = kill_wait;
  std::ignore = options.read("signal", parse_end_signal);
  const int tasks = request_resources(task, options, submitter);
  add_array(job, task, options);
  add_streams(job, task, options);
  add_scheduling(job, options, submitter.now);
  add_dependencies(job, options);
  add_announcements(job, options, submitter.user);
  record_options(job, options);
  set_label(job, "ntasks", std::to_string(tasks));
  if (!script.file.empty()) set_label(job, "command", absolute_path(submitter.directory, script.file));

  Variables variables = job_variables(options, submitter, tasks);
  if (!submitter.commands_folder.empty() && (tasks > 1 || names_slurm_command(script.text)))
    put_commands_first(variables, submitter.commands_folder);
  job.environment = model::Environment(std::move(variables), true);
  job.tasks.push_back(std::move(task));
  return job;
}

}  // namespace blomers::slurm
