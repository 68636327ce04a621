// squeue: lists the jobs that are pending or running.
#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "cli/slurm/invocation.hpp"
#include "cli/slurm/job_fields.hpp"
#include "planner/slurm/values.hpp"

namespace blomers::slurm {
namespace {

constexpr std::string_view squeue_usage = R"([OPTION...]
  -j, --jobs=IDS        -u, --user=NAMES, --me    -n, --name=NAMES     -t, --states=STATES|all
  -p, --partition=NAMES -A, --account=NAMES       -w, --nodelist=NODES -r, --array
  -o, --format=FORMAT   -O, --Format=FIELDS       -l, --long, --start  -h, --noheader
  -S, --sort=KEYS       -i, --iterate=SECONDS)";

Options squeue_options(const Words& given) {
  Options options(
      "A,account= accounts= a,all r,array array-unique M,clusters= cluster= federation o,format= O,Format= "
      "help hide "
      "i,iterate= j,jobs? json L,licenses= local l,long me n,name= noconvert w,nodelist= h,noheader "
      "p,partition= "
      "partitions= P,priority q,qos= R,reservation= sibling S,sort= start t,states= s,steps? usage u,user= "
      "users= "
      "v,verbose V,version yaml");
  for (const std::string& list : options.parse(given, Options::Operands::anywhere)) {
    if (!options.has("jobs")) throw InputError("Unrecognized option: " + list);
    options.add("jobs", list, {});
  }
  const std::map<const char*, std::string_view> defaults{{"SQUEUE_ACCOUNT", "account accounts"},
                                                         {"SQUEUE_ARRAY", "array"},
                                                         {"SQUEUE_FORMAT", "format Format long start"},
                                                         {"SQUEUE_FORMAT2", "Format format long start"},
                                                         {"SQUEUE_NAMES", "name"},
                                                         {"SQUEUE_PARTITION", "partition partitions"},
                                                         {"SQUEUE_SORT", "sort"},
                                                         {"SQUEUE_STATES", "states"},
                                                         {"SQUEUE_USERS", "user users me"}};
  for (const auto& [name, overridden_by] : defaults) {
    if (!variable(name).empty() && !options.has(overridden_by))
      options.add(std::string(overridden_by.substr(0, overridden_by.find(' '))), variable(name), {});
  }
  if (options.has("json yaml"))
    throw InputError(R"(--json and --yaml are not supported; use --format, or "blomers jobs --json")");
  // There is one cluster, nothing is hidden, and sizes are exact.
  std::ignore = options.has("all array-unique federation hide local noconvert priority sibling verbose");
  return options;
}

std::vector<Column> squeue_columns(Invocation& call, const Options& options) {
  std::string_view usual = "%.18i %.9P %.8j %.8u %.2t %.10M %.6D %R";
  if (options.has("long")) usual = "%.18i %.9P %.8j %.8u %.8T %.10M %.9l %.6D %R";
  if (options.has("start")) usual = "%.18i %.9P %.8j %.8u %.2t %.19S %.6D %20Y %R";
  Words unknown;
  std::vector<Column> columns =
      options.has("Format") ? parse_long_format(options.text("Format"), job_fields(), unknown)
                            : parse_short_format(options.text("format", usual), job_fields(), unknown);
  for (const std::string& name : unknown) call.report_error("Invalid job format specification: " + name);
  return columns;
}

std::vector<Row> squeue_rows(std::vector<Record> records, const RecordFilter& filter,
                             const Options& options) {
  const bool shows_ended = options.has("states");
  const bool only_pending = options.has("start") && !shows_ended;
  std::erase_if(records, [&](const Record& record) {
    return !filter.allows(record) || (record.has_ended() && !shows_ended) ||
           (only_pending && !record.is_pending());
  });
  if (!options.has("array")) records = fold_pending(std::move(records));
  std::vector<Row> rows(records.size());
  std::ranges::transform(records, rows.begin(), job_row);
  sort_rows(rows, options.text("sort", options.has("start") ? "S" : "P,t"), job_fields());
  return rows;
}

}  // namespace

int squeue(Invocation& call) {
  const Options options = squeue_options(call.words());
  if (call.explain(options, squeue_usage)) return 0;
  std::string ids;
  for (const std::string& item : options.list("jobs")) ids.append(item) += ',';
  const std::vector<JobReference> references = parse_job_references(ids);
  const std::vector<Column> columns = squeue_columns(call, options);
  const std::optional<int> period = options.read("iterate", parse_count);
  const RecordFilter filter(options, call.queue());
  const bool with_header = !options.has("noheader");
  for (bool first = true;; first = false) {
    const auto since =
        options.has("states") ? std::optional(system_clock().utc() - min_job_age) : std::nullopt;
    std::vector<Record> records = references.empty() ? list_records(call.queue(), filter.only_user(), since)
                                                     : find_records(call.queue(), references);
    if (references.size() == 1 && records.empty()) {
      fmt::print(stderr, "slurm_load_jobs error: Invalid job id specified\n");
      return 1;
    }
    const std::vector<Row> rows = squeue_rows(std::move(records), filter, options);
    if (first) call.warn(options.warnings());
    fmt::print("{}{}", with_header && (period || options.has("long")) ? date_line() : "",
               table_text(columns, rows, with_header));
    if (!period) return 0;
    fmt::print("\n");
    if (std::fflush(stdout) != 0) return 1;
    std::this_thread::sleep_for(Seconds{*period});
  }
}

}  // namespace blomers::slurm
