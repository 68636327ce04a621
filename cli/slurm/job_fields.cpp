#include "cli/slurm/job_fields.hpp"

#include <fmt/core.h>
#include <grp.h>
#include <pwd.h>

#include <array>

#include "planner/slurm/ranges.hpp"
#include "planner/slurm/values.hpp"

namespace blomers::slurm {
namespace {

constexpr auto squeue_fields = std::to_array<Field>({
    {"account", 'a', "ACCOUNT"},
    {"arrayjobid", 'F', "ARRAY_JOB_ID"},
    {"arraytaskid", 'K', "ARRAY_TASK_ID"},
    {"batchhost", 'B', "EXEC_HOST"},
    {"cluster", 0, "CLUSTER"},
    {"command", 'o', "COMMAND"},
    {"comment", 'k', "COMMENT"},
    {"cpus-per-task", 0, "CPUS_PER_TASK"},
    {"deadline", 0, "DEADLINE"},
    {"dependency", 'E', "DEPENDENCY"},
    {"eligibletime", 0, "ELIGIBLE_TIME"},
    {"endtime", 'e', "END_TIME"},
    {"excnodes", 'x', "EXC_NODES"},
    {"exit_code", 0, "EXIT_CODE"},
    {"feature", 'f', "FEATURES"},
    {"gres", 0, "TRES_PER_NODE"},
    {"groupid", 'G', "GROUP"},
    {"groupname", 'g', "GROUP"},
    {"jobarrayid", 'i', "JOBID"},
    {"jobid", 'A', "JOBID"},
    {"licenses", 'W', "LICENSES"},
    {"mincpus", 'c', "MIN_CPUS"},
    {"minmemory", 'm', "MIN_MEMORY"},
    {"mintmpdisk", 'd', "MIN_TMP_DISK"},
    {"name", 'j', "NAME"},
    {"nice", 'y', "NICE"},
    {"nodelist", 'N', "NODELIST"},
    {"numcpus", 'C', "CPUS"},
    {"numnodes", 'D', "NODES"},
    {"numtasks", 0, "TASKS"},
    {"oversubscribe", 'h', "OVER_SUBSCRIBE"},
    {"partition", 'P', "PARTITION"},
    {"priority", 'p', "PRIORITY"},
    {"prioritylong", 'Q', "PRIORITY"},
    {"qos", 'q', "QOS"},
    {"reason", 'r', "REASON"},
    {"reasonlist", 'R', "NODELIST(REASON)"},
    {"reqnodes", 'n', "REQ_NODES"},
    {"reservation", 'v', "RESERVATION"},
    {"restartcnt", 0, "RESTART_COUNT"},
    {"schednodes", 'Y', "SCHEDNODES"},
    {"starttime", 'S', "START_TIME"},
    {"state", 'T', "STATE"},
    {"statecompact", 't', "ST"},
    {"stderr", 0, "STDERR"},
    {"stdin", 0, "STDIN"},
    {"stdout", 0, "STDOUT"},
    {"submittime", 'V', "SUBMIT_TIME"},
    {"timeleft", 'L', "TIME_LEFT"},
    {"timelimit", 'l', "TIME_LIMIT"},
    {"timeused", 'M', "TIME"},
    {"tres", 0, "TRES_ALLOC"},
    {"tres-alloc", 0, "TRES_ALLOC"},
    {"tres-per-node", 'b', "TRES_PER_NODE"},
    {"userid", 'U', "UID"},
    {"username", 'u', "USER"},
    {"wckey", 'w', "WCKEY"},
    {"workdir", 'Z', "WORK_DIR"},
});

void add_account(Row& row, const std::string& user) {
  static std::map<std::string, Row> known;
  const auto [entry, is_new] = known.try_emplace(user);
  if (const passwd* const account = is_new ? ::getpwnam(user.c_str()) : nullptr) {
    const group* const own = ::getgrgid(account->pw_gid);
    entry->second = {{"userid", std::to_string(account->pw_uid)},
                     {"groupid", std::to_string(account->pw_gid)},
                     {"groupname", own != nullptr ? own->gr_name : "N/A"}};
  }
  row.insert(entry->second.begin(), entry->second.end());
}

void add_times(Row& row, const Record& record) {
  const JobFacts& job = *record.job;
  row["submittime"] = moment_text(job.submitted);
  row["eligibletime"] = moment_text(job.eligible);
  row["timeused"] = short_duration(record.elapsed);
  row["timelimit"] = job.time_limit ? short_duration(*job.time_limit) : "UNLIMITED";
  row["timeleft"] = job.time_limit ? short_duration(*job.time_limit - record.elapsed) : "UNLIMITED";
  if (job.deadline) row["deadline"] = moment_text(*job.deadline);
  if (record.start) row["starttime"] = moment_text(*record.start);
  if (record.start && job.time_limit) row["endtime"] = moment_text(*record.start + *job.time_limit);
  if (record.end) row["endtime"] = moment_text(*record.end);
}

}  // namespace

std::span<const Field> job_fields() {
  return squeue_fields;
}

Row job_row(const Record& record) {
  using std::to_string;
  const JobFacts& job = *record.job;
  const std::string nodes = compress_hosts(record.nodes);
  Row row{{"arrayjobid", to_string(job.id)},
          {"batchhost", record.nodes.empty() ? "n/a" : record.nodes.front()},
          {"cluster", std::string(cluster_name)},
          {"cpus-per-task", job.label("cpus-per-task", "1")},
          {"excnodes", job.label("exclude")},
          {"exit_code", to_string(record.exit << 8 | record.signal)},  // as wait() gives it
          {"feature", job.label("constraint", "(null)")},
          {"jobarrayid", record.display_id()},
          {"jobid", to_string(record.id)},
          {"mincpus", to_string(job.cores)},
          {"minmemory", memory_text(job.memory)},
          {"mintmpdisk", memory_text(job.disk)},
          {"name", job.name},
          {"nice", to_string(-job.priority)},
          {"nodelist", nodes},
          {"numcpus", to_string(job.cores * job.nodes)},
          {"numnodes", to_string(std::max<std::size_t>(job.nodes, record.nodes.size()))},
          {"numtasks", job.label("ntasks", "1")},
          {"oversubscribe", "OK"},
          {"partition", job.partition()},
          {"priority", to_string(job.priority)},
          {"prioritylong", to_string(job.priority)},
          {"reason", record.reason},
          {"reasonlist", record.reason == "None" ? nodes : "(" + record.reason + ")"},
          {"reqnodes", job.label("nodelist")},
          {"restartcnt", to_string(record.restarts)},
          {"state", record.state},
          {"statecompact", state_code(record.state)},
          {"stderr", record.stream_path("error")},
          {"stdin", record.stream_path("input")},
          {"stdout", record.stream_path("output")},
          {"tres", record.resources_text()},
          {"tres-alloc", record.resources_text()},
          {"username", job.user},
          {"workdir", job.directory}};
  for (const std::string_view name :
       {"account", "command", "comment", "licenses", "qos", "reservation", "schednodes", "wckey"})
    row[name] = job.label(name, "(null)");
  row["dependency"] = record.reason == "Dependency" ? job.label("dependency", "(null)") : "(null)";
  if (!record.indices.empty()) row["arraytaskid"] = record.indices_text();
  if (job.gpus > 0) row["gres"] = row["tres-per-node"] = fmt::format("gres:gpu:{}", job.gpus);
  add_account(row, job.user);
  add_times(row, record);
  return row;
}

}  // namespace blomers::slurm
