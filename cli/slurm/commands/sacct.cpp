// sacct and sacctmgr: what jobs have run, how they ended and what they used.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <set>

#include "cli/slurm/invocation.hpp"
#include "cli/slurm/job_fields.hpp"
#include "core/encoding.hpp"
#include "core/text.hpp"
#include "planner/slurm/ranges.hpp"
#include "planner/slurm/values.hpp"

namespace blomers::slurm {
namespace {

constexpr std::string_view sacct_usage = R"([OPTION...]
  -j, --jobs=IDS       -u, --user=NAMES    -a, --allusers     --name=NAMES    -s, --state=STATES
  -S, --starttime=TIME -E, --endtime=TIME  -X, --allocations  -o, --format=FIELD[%WIDTH],...
  -b, --brief          -l, --long          -e, --helpformat   -n, --noheader  --units=K|M|G|T
  -p, --parsable       -P, --parsable2     --delimiter=TEXT)";

/// Each with its usual width, if that is not 10. A negative one aligns left. An abbreviation means the first
/// field that starts with it. Those that we do not measure are empty.
constexpr std::string_view sacct_fields =
    "Account AdminComment%15 AllocCPUS AllocNodes AllocTRES AssocID%7 AveCPU AveCPUFreq AveDiskRead%14 "
    "AveDiskWrite%14 "
    "AvePages AveRSS AveVMSize Cluster Comment%14 Constraints%19 ConsumedEnergy%14 ConsumedEnergyRaw%17 "
    "CPUTime CPUTimeRAW "
    "DerivedExitCode%15 Elapsed ElapsedRaw Eligible%19 End%19 ExitCode%8 Flags%14 GID%6 Group%9 JobID%-12 "
    "JobIDRaw%-12 "
    "JobName Layout%9 MaxDiskRead%12 MaxDiskWrite%12 MaxPages%8 MaxRSS MaxRSSNode MaxRSSTask MaxVMSize "
    "MinCPU NCPUS "
    "NNodes%8 NodeList%15 NTasks%8 Partition Priority QOS Reason%22 ReqCPUS%8 ReqMem ReqNodes%8 ReqTRES "
    "Reservation%20 "
    "Reserved Restarts%8 Start%19 State StdErr%20 StdIn%20 StdOut%20 Submit%19 SubmitLine%20 Suspended "
    "SystemCPU Timelimit "
    "TimelimitRaw%12 TotalCPU TRESUsageInAve%14 TRESUsageInMax%14 TRESUsageInTot%14 UID%6 User%9 UserCPU "
    "WCKey WorkDir%20";
constexpr std::string_view sacctmgr_fields =
    "Account Admin%9 Cluster DefaultAccount DefaultQOS%9 MaxJobs%7 MaxSubmit%9 MaxWall%11 Name Partition "
    "QOS%20 Share%9 User";

struct AccountingColumn {
  std::string_view name;
  int width = 10;
};

AccountingColumn with_width(std::string_view entry, int usual) {
  const std::size_t percent = entry.find('%');
  if (percent == std::string_view::npos) return {entry, usual};
  constexpr int widest = 10'000;
  return {entry.substr(0, percent),
          std::clamp(parse_number<int>(entry.substr(percent + 1)).value_or(usual), -widest, widest)};
}

std::vector<AccountingColumn> accounting_columns(std::string_view format, std::string_view fields) {
  std::vector<AccountingColumn> known;
  for (const std::string_view entry : split(fields)) known.push_back(with_width(entry, 10));
  std::vector<AccountingColumn> columns;
  for (const std::string_view entry : split(format, ", ")) {
    const std::string wanted = to_lower(with_width(entry, 0).name);
    if (wanted == "all") return known;
    const auto found = std::ranges::find_if(
        known, [&](const AccountingColumn& field) { return to_lower(field.name).starts_with(wanted); });
    if (found == known.end()) throw InputError("Invalid field requested: " + in_quotes(entry));
    columns.push_back({found->name, with_width(entry, found->width).width});
  }
  return columns;
}

/// A value that is too long ends in "+".
std::string padded_cell(std::string value, int signed_width) {
  const auto width = static_cast<std::size_t>(std::abs(signed_width));
  if (width == 0) return value + ' ';
  if (value.size() > width) value = std::string(utf8_prefix(value, width - 1)) + '+';
  return fit_to_width(value, width, signed_width > 0) + ' ';
}

std::string accounting_table(const std::vector<AccountingColumn>& columns, const std::vector<Row>& rows,
                             const Options& options) {
  const bool parsable = options.has("parsable parsable2");
  const bool ends_with_delimiter = options.has("parsable") && !options.has("parsable2");
  const std::string delimiter = options.text("delimiter", "|");
  std::string text;
  const auto add_line = [&](const auto& value_of) {
    for (const AccountingColumn& column : columns) {
      const std::string value = value_of(column);
      text += parsable ? value : padded_cell(value, column.width);
      if (parsable && (ends_with_delimiter || &column != &columns.back())) text += delimiter;
    }
    text += '\n';
  };
  if (!options.has("noheader")) {
    add_line([&](const AccountingColumn& column) {
      return std::string(parsable || column.width == 0 ? column.name
                                                       : column.name.substr(0, std::abs(column.width)));
    });
    if (!parsable)
      add_line([](const AccountingColumn& column) { return std::string(std::abs(column.width), '-'); });
  }
  for (const Row& row : rows)
    add_line([&row](const AccountingColumn& column) {
      return row.contains(column.name) ? printable(row.at(column.name)) : "";
    });
  return text;
}

/// `units` is the letter of --units, or empty.
std::string size_in_units(Bytes size, const std::string& units, const std::string& otherwise) {
  const std::size_t power = std::string_view("kmgtp").find(to_lower(units.substr(0, 1)));
  if (units.empty() || power == std::string_view::npos) return otherwise;
  const double amount = static_cast<double>(size.count) / std::pow(1024.0, static_cast<double>(power) + 1);
  return fmt::format("{:.{}f}{}", amount, amount == std::floor(amount) ? 0 : 2, "KMGTP"[power]);
}

std::string cpu_time_text(Seconds time) {
  if (time.count() == 0 || time >= Seconds{3600}) return long_duration(time);
  return fmt::format("{}.{:03}", long_duration(time).substr(3), static_cast<int>(time.count() * 1000) % 1000);
}

std::string whole_seconds(Seconds span) {
  return std::to_string(static_cast<std::int64_t>(span.count()));
}

/// What a job's own line and that of its batch step share.
Row shared_accounting_row(const Record& record) {
  const JobFacts& job = *record.job;
  const bool has_run = !record.nodes.empty();
  const int cpus = job.cores * job.nodes;
  const Seconds elapsed{std::floor(record.elapsed.count())};
  return {{"Account", job.label("account")},
          {"AllocCPUS", std::to_string(cpus)},
          {"AllocNodes", std::to_string(record.nodes.size())},
          {"AllocTRES", has_run ? record.resources_text() : ""},
          {"Cluster", std::string(cluster_name)},
          {"CPUTime", long_duration(elapsed * cpus)},
          {"CPUTimeRAW", whole_seconds(elapsed * cpus)},
          {"Elapsed", long_duration(elapsed)},
          {"ElapsedRaw", whole_seconds(elapsed)},
          {"Eligible", moment_text(job.eligible)},
          {"End", record.end ? moment_text(*record.end) : "Unknown"},
          {"ExitCode", fmt::format("{}:{}", record.exit, record.signal)},
          {"JobID", record.display_id()},
          {"JobIDRaw", std::to_string(record.id)},
          {"NCPUS", std::to_string(cpus)},
          {"NNodes", std::to_string(job.nodes)},
          {"NodeList", has_run ? compress_hosts(record.nodes) : "None assigned"},
          {"ReqCPUS", std::to_string(cpus)},
          {"ReqNodes", std::to_string(job.nodes)},
          {"Start", record.start && !record.is_pending() ? moment_text(*record.start) : "Unknown"},
          {"State", record.state == "COMPLETING" ? "CANCELLED" : record.state},
          {"Submit", moment_text(job.submitted)},
          {"TotalCPU", cpu_time_text(record.cpu)}};
}

Row allocation_row(const Record& record, const std::string& units) {
  const JobFacts& job = *record.job;
  const Bytes memory{job.memory.count * job.nodes};
  Row row = shared_accounting_row(record);
  Row queued = job_row(record);
  row.merge(Row{{"Comment", job.label("comment")},
                {"Constraints", job.label("constraint")},
                {"DerivedExitCode", "0:0"},
                {"GID", queued["groupid"]},
                {"Group", queued["groupname"]},
                {"JobName", job.name},
                {"Partition", job.partition()},
                {"Priority", queued["priority"]},
                {"QOS", job.label("qos", "normal")},
                {"Reason", record.is_pending() ? record.reason : "None"},
                {"ReqMem", size_in_units(memory, units, memory_text(memory))},
                {"ReqTRES", record.resources_text()},
                {"Restarts", queued["restartcnt"]},
                {"StdErr", queued["stderr"]},
                {"StdIn", queued["stdin"]},
                {"StdOut", queued["stdout"]},
                {"Timelimit", job.time_limit ? long_duration(*job.time_limit) : "UNLIMITED"},
                {"TimelimitRaw", job.time_limit ? whole_seconds(*job.time_limit / 60) : "UNLIMITED"},
                {"UID", queued["userid"]},
                {"User", job.user},
                {"WCKey", job.label("wckey")},
                {"WorkDir", job.directory}});
  if (record.start && !record.is_pending()) row["Reserved"] = long_duration(*record.start - job.eligible);
  if (record.signal == SIGTERM) row["ExitCode"] = "0:0";  // only the step has the signal
  return row;
}

Row batch_step_row(const Record& record, const std::string& units) {
  Row row = shared_accounting_row(record);
  row["JobID"] += ".batch";
  row["JobIDRaw"] += ".batch";
  row["JobName"] = "batch";
  row["NTasks"] = row["NNodes"] = row["AllocNodes"] = "1";
  row["NodeList"] = row["MaxRSSNode"] = record.nodes.front();
  row["AllocCPUS"] = row["NCPUS"] = std::to_string(record.job->cores);
  if (record.signal == SIGTERM) row["State"] = "CANCELLED";
  if (record.has_ended()) {
    row["MaxRSS"] = row["AveRSS"] =
        size_in_units(record.peak_memory, units, fmt::format("{}K", record.peak_memory.count >> 10));
    row["AveCPU"] = long_duration(record.cpu);
  }
  return row;
}

std::string sacct_format(const Options& options) {
  std::string format = fmt::format("{}", fmt::join(options.list("format fields"), ","));
  if (options.has("brief")) format.insert(0, "JobID,State,ExitCode,");
  if (options.has("long"))
    format.insert(0,
                  "JobID,JobIDRaw,JobName,Partition,MaxRSS,MaxRSSNode,AveRSS,AveCPU,NTasks,AllocCPUS,Elapsed,"
                  "State,ExitCode,ReqMem,ReqTRES,AllocTRES,");
  if (format.empty()) format = variable("SACCT_FORMAT");
  return format.empty() ? "JobID,JobName,Partition,Account,AllocCPUS,State,ExitCode" : format;
}

/// With no --jobs: the user's own since midnight, unless the options say otherwise.
std::vector<Record> accounted_records(Invocation& call, const Options& options,
                                      const std::vector<JobReference>& references) {
  const Timestamp now = system_clock().utc();
  const auto moment = [now](std::string_view text) { return parse_moment(text, now, Tense::past); };
  const Timestamp since =
      options.read("starttime", moment).value_or(references.empty() ? moment("today") : Timestamp{});
  const Timestamp until = options.read("endtime", moment).value_or(Timestamp::max());
  RecordFilter filter(options, call.queue());
  if (options.has("allusers")) {
    filter.users.clear();
  } else if (filter.users.empty() && references.empty()) {
    filter.users = {call.queue().user()};
  }
  std::vector<Record> records = references.empty() ? list_records(call.queue(), filter.only_user(), since)
                                                   : find_records(call.queue(), references);
  std::erase_if(records, [&](const Record& record) {
    return !filter.allows(record) || record.end.value_or(Timestamp::max()) < since ||
           record.job->submitted > until;
  });
  // An element that is asked for by name gets a line of its own.
  const auto names_element = [](const JobReference& reference) { return !reference.indices.empty(); };
  if (options.has("array") || std::ranges::any_of(references, names_element)) return records;
  return fold_pending(std::move(records));
}

/// We keep no accounts, so a user has any that they name: in SBATCH_ACCOUNT, or in a job of the last month.
std::set<std::string> accounts_of(Invocation& call) {
  constexpr Seconds a_month{30 * 86400};
  std::set<std::string> accounts{"default", variable("SBATCH_ACCOUNT")};
  for (const Record& record : list_records(call.queue(), call.queue().user(), system_clock().utc() - a_month))
    accounts.insert(record.job->label("account"));
  accounts.erase("");
  return accounts;
}

}  // namespace

int sacct(Invocation& call) {
  Options options(
      "A,accounts= L,allclusters X,allocations a,allusers array x,associations= B,batch-script b,brief "
      "M,clusters= "
      "cluster= c,completion C,constraints= delimiter= D,duplicates E,endtime= env-vars federation f,file= "
      "F,flags= "
      "o,format= fields= g,gid= group= h,help e,helpformat j,jobs= json local l,long name= i,nnodes= "
      "I,ncpus= noconvert "
      "N,nodelist= n,noheader p,parsable P,parsable2 r,partition= q,qos= R,reason= S,starttime= s,state= "
      "K,timelimit-max= k,timelimit-min= T,truncate u,uid= user= units= usage use-local-uid v,verbose "
      "V,version W,wckeys= "
      "whole-hetjob? yaml");
  if (const Words rest = options.parse(call.words(), Options::Operands::anywhere); !rest.empty())
    throw InputError(fmt::format("Unknown arguments: {}", fmt::join(rest, " ")));
  if (call.explain(options, sacct_usage)) return 0;
  if (options.has("helpformat")) {
    for (const AccountingColumn& field : accounting_columns("all", sacct_fields))
      fmt::print("{}\n", field.name);
    return 0;
  }
  if (options.has("json yaml"))
    throw InputError(R"(--json and --yaml are not supported; use --parsable2, or "blomers jobs --json")");
  std::ignore = options.has("allclusters completion federation local noconvert use-local-uid verbose");
  const std::vector<AccountingColumn> columns = accounting_columns(sacct_format(options), sacct_fields);
  const std::vector<JobReference> references =
      parse_job_references(fmt::format("{}", fmt::join(options.list("jobs"), ",")));
  const bool only_steps =
      !references.empty() &&
      std::ranges::none_of(references, [](const JobReference& job) { return job.step.empty(); });
  const bool with_steps = !options.has("allocations");
  const std::string units = options.text("units");
  std::vector<Row> rows;
  for (const Record& record : accounted_records(call, options, references)) {
    if (!only_steps) rows.push_back(allocation_row(record, units));
    if (with_steps && !record.nodes.empty()) rows.push_back(batch_step_row(record, units));
  }
  const std::string table = accounting_table(columns, rows, options);
  call.warn(options.warnings());
  fmt::print("{}", table);
  return 0;
}

int sacctmgr(Invocation& call) {
  Options options(
      "s,associations h,help i,immediate n,noheader p,parsable P,parsable2 Q,quiet r,readonly usage "
      "v,verbose V,version");
  const Words words = options.parse(call.words(), Options::Operands::anywhere);
  if (call.explain(options, "[-n] [-p|-P] show user|association|account|cluster|qos [format=FIELD,...]"))
    return 0;
  if (words.size() < 2 || (to_lower(words[0]) != "show" && to_lower(words[0]) != "list"))
    throw InputError(R"(blomers keeps no accounts, so only "show" and "list" are supported)");
  const std::string entity = to_lower(words[1]);
  const bool has_one_row = entity.starts_with("cl") || entity.starts_with("qos");
  std::string format = entity.starts_with("qos") ? "Name"
                       : has_one_row             ? "Cluster"
                                                 : "Cluster,Account,User,QOS";
  for (const std::string& word : words) {
    if (to_lower(word).starts_with("format=")) format = word.substr(word.find('=') + 1);
  }
  std::vector<Row> rows;
  for (const std::string& account : has_one_row ? std::set<std::string>{"default"} : accounts_of(call)) {
    rows.push_back({{"Account", account},
                    {"Admin", "None"},
                    {"Cluster", std::string(cluster_name)},
                    {"DefaultAccount", "default"},
                    {"Name", "normal"},
                    {"QOS", "normal"},
                    {"Share", "1"},
                    {"User", call.queue().user()}});
  }
  fmt::print("{}", accounting_table(accounting_columns(format, sacctmgr_fields), rows, options));
  return 0;
}

}  // namespace blomers::slurm
