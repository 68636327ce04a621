#include "cli/slurm/records.hpp"

#include <fmt/format.h>
#include <pwd.h>

#include <algorithm>
#include <csignal>

#include "core/json.hpp"
#include "core/text.hpp"
#include "planner/slurm/ranges.hpp"
#include "planner/slurm/values.hpp"
#include "protocol/orders/order.hpp"

namespace blomers::slurm {
namespace {

/// All of Slurm's, since tools filter by states that we never give.
constexpr std::string_view state_names =
    "PENDING PD RUNNING R SUSPENDED S COMPLETING CG COMPLETED CD CANCELLED CA FAILED F TIMEOUT TO NODE_FAIL "
    "NF "
    "OUT_OF_MEMORY OOM PREEMPTED PR BOOT_FAIL BF DEADLINE DL CONFIGURING CF RESIZING RS RESV_DEL_HOLD RD "
    "REQUEUED RQ REQUEUE_FED RF REQUEUE_HOLD RH REVOKED RV SIGNALING SI SPECIAL_EXIT SE STAGE_OUT SO STOPPED "
    "ST";

std::optional<Timestamp> time_member(const Json& object, std::string_view key) {
  const std::optional<double> seconds = optional_member<double>(object, key);
  return seconds ? std::optional(from_unix_seconds(*seconds)) : std::nullopt;
}

JobFacts facts_of(const Json& job) {
  const Json& request = job.at("request");
  JobFacts facts{.id = job.at("id"),
                 .name = job.at("name"),
                 .user = job.at("user"),
                 .directory = request.value("directory", ""),
                 .priority = job.at("priority"),
                 .nodes = request.value("nodes", 1),
                 .cores = request.value("cores", 1),
                 .memory = {request.value("memory_bytes", std::int64_t{0})},
                 .disk = {request.value("disk_bytes", std::int64_t{0})},
                 .gpus = request.value("gpus", 0),
                 .max_running = request.value("max_running", 0),
                 .submitted = from_unix_seconds(job.at("submitted")),
                 .deadline = time_member(job, "deadline")};
  for (const auto& label : member(request, "labels").items()) facts.labels[label.key()] = label.value();
  if (const auto limit = optional_member<double>(request, "time_limit")) facts.time_limit = Seconds{*limit};
  facts.eligible = std::max(facts.submitted, time_member(request, "start").value_or(facts.submitted));
  facts.folder = orders::job_folder(facts.id, facts.submitted);
  return facts;
}

std::string pending_reason(const Json& job, const JobFacts& facts, Timestamp now) {
  if (job.at("state") == "held") return "JobHeldUser";
  if (job.value("awaits_jobs", false)) return "Dependency";
  if (facts.eligible > now) return "BeginTime";
  if (!job.value("attended", true)) return "NoDispatcher";
  if (job.value("unplaced", 0) > 0) return "ReqNodeNotAvail";
  if (facts.max_running > 0 && job.value("running", 0) >= facts.max_running) return "JobArrayTaskLimit";
  return "Resources";
}

void take_failure(Record& record, const Json& attempt) {
  const Json& outcome = member(attempt, "outcome");
  constexpr int out_of_memory_signal = 125;
  if (outcome == "time_limit") {
    std::tie(record.state, record.reason, record.signal) = std::tuple("TIMEOUT", "TimeLimit", SIGTERM);
  } else if (outcome == "memory_limit") {
    std::tie(record.state, record.reason, record.signal) =
        std::tuple("OUT_OF_MEMORY", "OutOfMemory", out_of_memory_signal);
  } else if (outcome == "stopped") {
    std::tie(record.state, record.signal) = std::tuple("PREEMPTED", SIGTERM);
  } else if (outcome == "lost" || outcome == "unreachable" || outcome == "unknown") {
    std::tie(record.state, record.reason, record.exit) = std::tuple("NODE_FAIL", "NodeDown", 1);
  } else {
    record.state = "FAILED";
    record.reason = outcome == "exited" ? "NonZeroExitCode" : "JobLaunchFailure";
    record.exit = optional_member<int>(attempt, "exit").value_or(1);
  }
}

/// `run` is an entry of the job's "runs", whose task is not waiting.
void take_run(Record& record, const Json& run, Timestamp now) {
  const Json& attempt = member(run, "last");
  const Json& state = run.at("state");
  const bool is_open = member(attempt, "outcome") == "running";
  record.reason = "None";
  record.nodes = string_list_member(run, "nodes");
  record.start = time_member(attempt, "started").value_or(from_unix_seconds(run.at("start")));
  record.cpu = Seconds{optional_member<double>(attempt, "cpu_seconds").value_or(0)};
  record.peak_memory = {optional_member<std::int64_t>(attempt, "memory_bytes").value_or(0)};
  if (state == "running" || (state == "cancelled" && is_open)) {
    record.state = state != "running"                  ? "COMPLETING"
                   : member(attempt, "frozen") == true ? "SUSPENDED"
                                                       : "RUNNING";
    record.elapsed = now - *record.start;
    return;
  }
  record.end = std::max(*record.start, from_unix_seconds(run.at("end")));
  record.elapsed = Seconds{
      optional_member<double>(attempt, "real_seconds").value_or((*record.end - *record.start).count())};
  if (state == "failed") return take_failure(record, attempt);
  record.state = state == "done" ? "COMPLETED" : "CANCELLED";
  if (state != "done" && !attempt.is_null()) record.signal = SIGTERM;
}

/// For a job of several tasks, which is shown as one.
void take_whole_job(Record& record, const Json& job, Timestamp now) {
  const Json& state = job.at("state");
  if (state == "done") record.state = "COMPLETED";
  if (state == "failed") take_failure(record, {{"outcome", "exited"}});
  if (state != "running" && state != "delegated") return;
  record.state = "RUNNING";
  record.reason = "None";
  record.start = now;
  for (const Json& run : job.at("runs")) {
    if (run.at("state") != "running") continue;
    record.start = std::min(*record.start, from_unix_seconds(run.at("start")));
    for (std::string& node : string_list_member(run, "nodes")) record.nodes.push_back(std::move(node));
  }
  std::ranges::sort(record.nodes);
  record.nodes.erase(std::unique(record.nodes.begin(), record.nodes.end()), record.nodes.end());
  record.elapsed = now - *record.start;
}

void add_records(std::vector<Record>& records, const Json& job, Timestamp now) {
  Record unstarted{.job = std::make_shared<const JobFacts>(facts_of(job)),
                   .id = job.at("id"),
                   .end = time_member(job, "ended")};
  if (unstarted.end) {
    unstarted.state = "CANCELLED";
  } else {
    unstarted.reason = pending_reason(job, *unstarted.job, now);
    if (const auto planned = time_member(job, "planned_start")) unstarted.start = std::max(now, *planned);
  }
  std::map<std::string, const Json*> runs;
  for (const Json& run : job.at("runs")) runs[run.at("task")] = &run;
  const auto add = [&](const std::string& task) -> Record& {
    Record& record = records.emplace_back(unstarted);
    const auto found = runs.find(task);
    if (found == runs.end()) return record;
    const bool waits = found->second->at("state") == "waiting";
    record.restarts = std::max(0, found->second->value("attempts", 0) - (waits ? 0 : 1));
    if (waits) return record;
    record.end.reset();
    take_run(record, *found->second, now);
    return record;
  };

  const Json& array = member(job.at("request"), "array");
  const std::string task = job.at("request").value("task", "");
  if (array.is_null()) {
    const bool is_single = job.at("tasks") == 1 && runs.contains(task);
    is_single ? void(add(task)) : take_whole_job(records.emplace_back(unstarted), job, now);
  }
  for (int position = 0; position < static_cast<int>(array.size()); ++position) {
    const int index = array[position];
    Record& record = add(fmt::format("{}[{}]", task, index));
    record.indices = {index};
    record.id = element_id(unstarted.id, position, static_cast<int>(array.size()));
  }
}

std::string user_named(const std::string& name_or_uid) {
  const std::optional<uid_t> uid = parse_number<uid_t>(name_or_uid);
  const passwd* const account = uid ? ::getpwuid(*uid) : nullptr;
  return account != nullptr ? account->pw_name : name_or_uid;
}

bool is_allowed(const Words& allowed, const std::string& value) {
  return allowed.empty() || std::ranges::find(allowed, value) != allowed.end();
}

}  // namespace

std::string JobFacts::label(std::string_view key, std::string_view otherwise) const {
  const auto found = labels.find(fmt::format("slurm.{}", key));
  return found != labels.end() ? found->second : std::string(otherwise);
}

std::string Record::indices_text() const {
  return array_text({indices, indices.size() > 1 ? job->max_running : 0});
}

std::string Record::display_id() const {
  if (indices.empty()) return std::to_string(id);
  return index() ? fmt::format("{}_{}", job->id, *index()) : fmt::format("{}_[{}]", job->id, indices_text());
}

bool Record::is_named_by(const JobReference& reference) const {
  if (reference.indices.empty()) return reference.id == job->id || reference.id == id;
  return reference.id == job->id && index() && std::ranges::binary_search(reference.indices, *index());
}

std::string Record::resources_text() const {
  std::string text = fmt::format("cpu={}", job->cores * job->nodes);
  if (job->gpus > 0) text += fmt::format(",gres/gpu={}", job->gpus * job->nodes);
  if (job->memory.count > 0) text += ",mem=" + memory_text({job->memory.count * job->nodes});
  return fmt::format("{},node={}", text, job->nodes);
}

std::string Record::stream_path(std::string_view stream) const {
  const std::string pattern = job->label(stream, stream == "input" ? "/dev/null" : job->label("output"));
  if (pattern.empty()) return "";
  return std::filesystem::path(job->directory) /
         expand_pattern(pattern,
                        {id, job->id, index(), job->name, job->user, nodes.empty() ? "%N" : nodes.front()});
}

std::vector<Record> records_of(const Json& status) {
  std::vector<Record> records;
  for (const Json& job : status.at("jobs")) add_records(records, job, from_unix_seconds(status.at("time")));
  return records;
}

std::vector<Record> find_records(cli::BatchQueue& queue, const std::vector<JobReference>& references) {
  std::vector<model::JobId> ids(references.size());
  std::ranges::transform(references, ids.begin(), &JobReference::id);
  std::vector<Record> records = records_of(queue.status({{"jobs", ids}}));
  std::erase_if(records, [&](const Record& record) {
    return std::ranges::none_of(references,
                                [&](const JobReference& reference) { return record.is_named_by(reference); });
  });
  return records;
}

std::vector<Record> list_records(cli::BatchQueue& queue, const std::string& user,
                                 std::optional<Timestamp> since) {
  Json params{{"user", user}};
  if (since) params["since"] = unix_seconds(*since);
  return records_of(queue.status(params));
}

std::vector<Record> fold_pending(std::vector<Record> records) {
  std::vector<Record> folded;
  std::map<model::JobId, std::size_t> positions;
  for (Record& record : records) {
    if (record.is_pending() && record.index()) {
      const auto [known, is_first] = positions.emplace(record.job->id, folded.size());
      if (!is_first) {
        folded[known->second].indices.push_back(*record.index());
        folded[known->second].id = record.job->id;
        continue;
      }
    }
    folded.push_back(std::move(record));
  }
  return folded;
}

std::string state_code(std::string_view state) {
  static const std::vector<std::string_view> names = split(state_names);
  const auto found = std::ranges::find(names, state);
  return std::string(found != names.end() ? found[1] : state);
}

std::string parse_state(std::string_view text) {
  const std::vector<std::string_view> names = split(state_names);
  for (std::size_t at = 0; at < names.size(); ++at) {
    if (equals_ignoring_case(names[at], text)) return std::string(names[at - at % 2]);
  }
  throw InputError("Invalid job state specified: " + printable(text));
}

RecordFilter::RecordFilter(const Options& options, cli::BatchQueue& queue)
    : users(options.list("user users uid")),
      names(options.list("name jobname")),
      partitions(options.list("partition partitions")),
      accounts(options.list("account accounts")),
      qos(options.list("qos")),
      nodes(options.read("nodelist", expand_hosts).value_or(Words())),
      states(options.list("state states")) {
  std::ranges::transform(users, users.begin(), user_named);
  if (options.has("me")) users = {queue.user()};
  if (std::ranges::any_of(states,
                          [](const std::string& state) { return equals_ignoring_case(state, "all"); }))
    states.clear();
  std::ranges::transform(states, states.begin(), parse_state);
}

bool RecordFilter::allows(const Record& record) const {
  const JobFacts& job = *record.job;
  return is_allowed(users, job.user) && is_allowed(names, job.name) &&
         is_allowed(partitions, job.partition()) && is_allowed(accounts, job.label("account")) &&
         is_allowed(qos, job.label("qos")) && is_allowed(states, record.state) &&
         (nodes.empty() || std::ranges::find_first_of(record.nodes, nodes) != record.nodes.end());
}

bool RecordFilter::is_empty() const {
  return users.empty() && names.empty() && partitions.empty() && accounts.empty() && qos.empty() &&
         nodes.empty() && states.empty();
}

}  // namespace blomers::slurm
