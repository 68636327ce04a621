// scontrol: the part that scripts and workflow tools call.
#include <fmt/format.h>

#include <algorithm>

#include "cli/slurm/invocation.hpp"
#include "cli/slurm/job_fields.hpp"
#include "cli/slurm/node_fields.hpp"
#include "core/json.hpp"
#include "core/process/system.hpp"
#include "core/text.hpp"
#include "planner/slurm/ranges.hpp"
#include "planner/slurm/values.hpp"

namespace blomers::slurm {
namespace {

constexpr std::string_view scontrol_usage = R"([-o] COMMAND
  show job [ID] | node [NODES] | partition [NAME] | config | hostnames [NODES] | hostlist NODES
  hold IDS, release IDS, requeue IDS, ping
  update JobId=ID TimeLimit=TIME|JobName=NAME|StartTime=TIME|Nice=N|Priority=N|ArrayTaskThrottle=N)";

/// `layout` has lines of KEY=VALUE, where "{field}" stands for a value of the row.
void print_entity(std::string_view layout, const Row& row, bool one_line) {
  std::string text;
  while (!layout.empty()) {
    if (layout.front() == '{') {
      const std::string_view field = layout.substr(1, layout.find('}') - 1);
      text += row.contains(field) ? printable(row.at(field)) : "Unknown";
      layout.remove_prefix(field.size() + 2);
      continue;
    }
    text += layout.front() != '\n' ? layout.substr(0, 1) : one_line ? " " : "\n   ";
    layout.remove_prefix(1);
  }
  fmt::print("{}\n{}", text, one_line ? "" : "\n");
}

void print_job(const Record& record, bool one_line) {
  Row row = job_row(record);
  row["array"] = record.indices.empty()
                     ? ""
                     : fmt::format("ArrayJobId={} ArrayTaskId={} ", record.job->id, record.indices_text());
  row["exit"] = fmt::format("{}:{}", record.exit, record.signal);
  row["timeused"] = long_duration(record.elapsed);
  if (record.job->time_limit) row["timelimit"] = long_duration(*record.job->time_limit);
  row.try_emplace("deadline", "N/A");
  for (const std::string_view field : {"reqnodes", "excnodes"}) {
    if (row[field].empty()) row[field] = "(null)";
  }
  print_entity(R"(JobId={jobid} {array}JobName={name}
UserId={username}({userid}) GroupId={groupname}({groupid})
Priority={priority} Nice={nice} Account={account} QOS={qos}
JobState={state} Reason={reason} Dependency={dependency}
Requeue=1 Restarts={restartcnt} BatchFlag=1 Reboot=0 ExitCode={exit}
RunTime={timeused} TimeLimit={timelimit} TimeMin=N/A
SubmitTime={submittime} EligibleTime={eligibletime}
StartTime={starttime} EndTime={endtime} Deadline={deadline}
Partition={partition}
ReqNodeList={reqnodes} ExcNodeList={excnodes}
NodeList={nodelist}
BatchHost={batchhost}
NumNodes={numnodes} NumCPUs={numcpus} NumTasks={numtasks} CPUs/Task={cpus-per-task}
TRES={tres}
MinCPUsNode={mincpus} MinMemoryNode={minmemory} MinTmpDiskNode={mintmpdisk}
Features={feature}
Command={command}
WorkDir={workdir}
Comment={comment}
StdErr={stderr}
StdIn={stdin}
StdOut={stdout})",
               row, one_line);
}

int show_jobs(Invocation& call, const std::string& ids, bool one_line) {
  const std::vector<Record> records =
      fold_pending(ids.empty() ? list_records(call.queue(), "", system_clock().utc() - min_job_age)
                               : find_records(call.queue(), parse_job_references(ids)));
  for (const Record& record : records) print_job(record, one_line);
  if (!records.empty()) return 0;
  fmt::print(ids.empty() ? stdout : stderr, "{}\n",
             ids.empty() ? "No jobs in the system" : "slurm_load_jobs error: Invalid job id specified");
  return ids.empty() ? 0 : 1;
}

int show_nodes(Invocation& call, const std::string& list, bool one_line) {
  const Words wanted = expand_hosts(list);
  std::vector<Row> rows = node_rows(call.queue());
  std::map<std::string, Words> partitions;
  for (const Row& row : rows) partitions[row.at("nodehost")].push_back(row.at("partitionname"));
  for (const std::string& name : wanted) {
    if (!partitions.contains(name)) throw Error(fmt::format("Node {} not found", printable(name)));
  }
  for (Row& row : rows) {
    if (row["partitionname"] != default_partition ||
        (!wanted.empty() && std::ranges::count(wanted, row["nodehost"]) == 0))
      continue;
    row["partitions"] = fmt::format("{}", fmt::join(partitions[row["nodehost"]], ","));
    row["allocated"] = row["cpusstate"].substr(0, row["cpusstate"].find('/'));
    for (char& letter : row["statelong"]) letter = static_cast<char>(std::toupper(letter));
    print_entity(R"(NodeName={nodehost} CoresPerSocket={cores}
CPUAlloc={allocated} CPUEfctv={cpus} CPUTot={cpus} CPULoad={cpusload}
AvailableFeatures={features}
Gres={gres}
NodeAddr={nodeaddr} NodeHostName={nodehost}
RealMemory={memory} AllocMem={allocmem} FreeMem={freemem} Sockets=1 Boards=1
State={statelong} ThreadsPerCore=1 TmpDisk={disk} Weight=1
Partitions={partitions}
CfgTRES=cpu={cpus},mem={memory}M)",
                 row, one_line);
  }
  return 0;
}

int show_partitions(Invocation& call, const std::string& wanted, bool one_line) {
  const std::vector<Row> rows = node_rows(call.queue());
  std::map<std::string, std::vector<const Row*>> partitions;
  for (const Row& row : rows) {
    if (wanted.empty() || row.at("partitionname") == wanted)
      partitions[row.at("partitionname")].push_back(&row);
  }
  if (partitions.empty() && !wanted.empty())
    throw Error(fmt::format("Partition {} not found", printable(wanted)));
  for (const auto& [name, nodes] : partitions) {
    Row row = merge_nodes(nodes);
    row["default"] = name == default_partition ? "YES" : "NO";
    row["cpus"] = row["cpusstate"].substr(row["cpusstate"].rfind('/') + 1);
    print_entity(R"(PartitionName={partitionname}
AllowGroups=ALL AllowAccounts=ALL AllowQos=ALL
Default={default} DefaultTime=NONE Hidden=NO
MaxNodes=UNLIMITED MaxTime=UNLIMITED MinNodes=0 MaxCPUsPerNode=UNLIMITED
Nodes={nodelist}
State=UP TotalCPUs={cpus} TotalNodes={nodes}
DefMemPerNode=UNLIMITED MaxMemPerNode=UNLIMITED)",
                 row, one_line);
  }
  return 0;
}

/// `words` follow "show". The entity may be abbreviated, and may be joined to its ID by "=".
int show_entity(Invocation& call, const Words& words, bool one_line) {
  if (words.empty()) throw InputError("too few arguments for keyword: show");
  const std::string entity = to_lower(words[0].substr(0, words[0].find('=')));
  const std::string id = entity.size() < words[0].size() ? words[0].substr(entity.size() + 1)
                         : words.size() > 1              ? words[1]
                                                         : "";
  const auto is = [&entity](std::string_view name) { return !entity.empty() && name.starts_with(entity); };
  if (is("jobs") || is("jobid")) return show_jobs(call, id, one_line);
  if (is("nodes") || is("nodename")) return show_nodes(call, id, one_line);
  if (is("partitions") || is("partitionname")) return show_partitions(call, id, one_line);
  if (is("hostnames")) {
    if (id.empty() && variable("SLURM_JOB_NODELIST").empty()) throw InputError("host list is empty");
    for (const std::string& host : expand_hosts(id.empty() ? variable("SLURM_JOB_NODELIST") : id))
      fmt::print("{}\n", host);
  } else if (is("hostlist")) {
    fmt::print("{}\n", compress_hosts(expand_hosts(id)));
  } else if (is("configuration")) {
    const auto line = [](std::string_view key, const auto& value) {
      fmt::print("{:<23} = {}\n", key, value);
    };
    line("ClusterName", cluster_name);
    line("KillWait", "30 sec");
    line("MaxArraySize", model::max_tasks);
    line("MinJobAge", fmt::format("{:.0f} sec", min_job_age.count()));
    line("SLURM_VERSION", "22.05.8");
  } else {
    throw InputError(fmt::format("\"show {}\" is not supported", printable(entity)));
  }
  return 0;
}

void requeue_job(cli::BatchQueue& queue, const JobReference& reference, const std::vector<Record>& records) {
  const model::JobId id = records.front().job->id;
  Words running;
  for (const Record& record : records) {
    if (record.is_running()) running.push_back(element_task(record.index()));
  }
  if (!running.empty()) {
    queue.call("jobs.requeue", {{"job", id}, {"tasks", running}});
  } else if (std::ranges::all_of(records, [](const Record& record) { return record.state == "COMPLETED"; })) {
    throw Error("a job that has completed cannot be requeued; submit it again");
  } else if (reference.id != id || !reference.indices.empty()) {
    throw Error(
        "one element that is not running cannot be requeued; requeue the array to run all that failed");
  } else {
    queue.call("jobs.retry", {{"job", id}});
  }
}

void control_jobs(Invocation& call, const std::string& command, const Words& lists) {
  if (lists.empty()) throw InputError("too few arguments for keyword: " + command);
  for (const std::string& list : lists) {
    for (const JobReference& reference : parse_job_references(list.substr(list.find('=') + 1))) {
      const std::vector<Record> records = find_records(call.queue(), {reference});
      if (records.empty()) throw Error(fmt::format("Invalid job id specified for job {}", reference.id));
      if (command == "requeue") {
        requeue_job(call.queue(), reference, records);
      } else if (reference.id != records.front().job->id || !reference.indices.empty()) {
        throw Error("an array can be held or released only as a whole");
      } else {
        call.queue().call(command == "release" ? "jobs.release" : "jobs.hold", {{"job", reference.id}});
      }
      call.queue().status({{"jobs", {reference.id}}});  // which starts a dispatcher, if it now needs one
    }
  }
}

/// "+30" and "-30" are relative to the present limit.
Json new_time_limit(std::string_view text, std::optional<Seconds> present) {
  const bool is_relative = present && (text.starts_with('+') || text.starts_with('-'));
  std::optional<Seconds> limit = parse_time_limit(text.substr(is_relative ? 1 : 0));
  if (is_relative) limit = *present + limit.value_or(Seconds{0}) * (text.front() == '-' ? -1 : 1);
  return limit ? Json(fmt::format("{:.0f}s", limit->count())) : Json();
}

void update_job(Invocation& call, const Words& words) {
  std::map<std::string, std::string> changes;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::size_t equals = words[at].find('=');
    std::string& value = changes[to_lower(words[at].substr(0, equals))];
    if (equals != std::string::npos) value = words[at].substr(equals + 1);
    if (equals == std::string::npos && at + 1 < words.size()) value = words[++at];
  }
  const auto id = changes.extract(changes.contains("job") ? "job" : "jobid");
  if (!id) throw InputError(R"(only jobs can be updated, by JobId; "blomers nodes" manages nodes)");
  const std::vector<JobReference> references = parse_job_references(id.mapped());
  const std::vector<Record> records = find_records(call.queue(), references);
  if (records.empty()) throw Error("Invalid job id specified for job " + printable(id.mapped()));
  if (references.size() > 1 || references[0].id != records[0].job->id || !references[0].indices.empty())
    throw Error("update one job, or one whole array, at a time");
  Json params{{"job", references[0].id}};
  for (const auto& [key, value] : changes) {
    if (key == "timelimit") {
      params["set_tasks"]["time-limit"] = new_time_limit(value, records[0].job->time_limit);
    } else if (key == "jobname" || key == "name") {
      params["set"]["name"] = value;
    } else if (key == "starttime") {
      params["set"]["start"] = format_timestamp(parse_moment(value, system_clock().utc()));
    } else if (key == "priority" || key == "nice") {
      params["set"]["priority"] =
          parse_whole_number(value, -model::max_priority, model::max_priority) * (key == "nice" ? -1 : 1);
    } else if (key == "arraytaskthrottle") {
      params["set"]["max-running"] = value == "0" ? Json() : Json(parse_count(value));
    } else {
      throw InputError(fmt::format("Update of this parameter is not supported: {}", printable(key)));
    }
  }
  call.queue().call("jobs.modify", params);
}

}  // namespace

int scontrol(Invocation& call) {
  Options options("a,all d,details h,help hide local o,oneliner Q,quiet usage v,verbose V,version");
  Words words = options.parse(call.words(), Options::Operands::anywhere);
  const std::string command = words.empty() ? "help" : to_lower(words.front());
  if (!words.empty()) words.erase(words.begin());
  if (command == "help" || command == "version") options.add(command, "", {});
  if (call.explain(options, scontrol_usage)) return 0;
  if (command == "show") return show_entity(call, words, options.has("oneliner"));
  if (command == "ping") {
    call.queue().call("service.info", Json::object());
    fmt::print("Slurmctld(primary) at {} is UP\n", cluster_name);
  } else if (command == "update") {
    update_job(call, words);
  } else if (command == "hold" || command == "uhold" || command == "release" || command == "requeue") {
    control_jobs(call, command, words);
  } else {
    throw InputError(fmt::format("{} is not supported; see \"scontrol --help\"", in_quotes(command)));
  }
  return 0;
}

}  // namespace blomers::slurm
