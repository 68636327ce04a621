// scancel: cancels jobs or elements of arrays, or sends them a signal.
#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "cli/slurm/invocation.hpp"
#include "cli/slurm/node_access.hpp"
#include "cli/slurm/records.hpp"
#include "core/json.hpp"
#include "planner/slurm/values.hpp"

namespace blomers::slurm {
namespace {

constexpr std::string_view scancel_usage = R"([OPTION...] [ID|ID_INDEX|ID_[RANGE]...]
  -u, --user=NAME, --me   -n, --name=NAME   -t, --state=STATE   -p, --partition=NAME   -w, --nodelist=NODES
  -s, --signal=SIGNAL     to the tasks of srun; with -b to the batch script alone; with -f to all processes)";

/// The unfinished elements of one job.
struct Selection {
  std::vector<Record> chosen;
  bool whole = true;
};

void cancel_selection(cli::BatchQueue& queue, model::JobId id, const Selection& selection) {
  Json params{{"job", id}};
  if (!selection.whole) {
    for (const Record& record : selection.chosen) params["tasks"].push_back(element_task(record.index()));
  }
  try {
    queue.call("jobs.cancel", params);
  } catch (const InputError&) {
    // It may have ended meanwhile, which is no fault.
    const std::vector<Record> now = find_records(queue, {{id}});
    const auto lives_on = [&](const Record& record) {
      return !record.has_ended() && std::ranges::count(selection.chosen, record.id, &Record::id) > 0;
    };
    if (std::ranges::any_of(now, lives_on)) throw;
  }
}

void signal_selection(Invocation& call, const Selection& selection, const SignalScope& scope, int number) {
  for (const Record& record : selection.chosen) {
    if (!record.is_running()) throw Error("Job is pending execution");
    if (record.job->user != call.queue().user())
      throw Error("Access/permission denied: only a job's owner can signal it");
    const std::set<std::string> local =
        nodes_on_this_machine(std::bind_front(&Invocation::queue, &call), record.nodes);
    bool signalled_here = false;
    for (const std::string& node : record.nodes) {
      if (local.contains(node) && std::exchange(signalled_here, true)) continue;
      if (!signal_job(node, local.contains(node), allocation_tag(record.job->folder, record.index()), scope,
                      number))
        throw Error("cannot reach " + node);
    }
  }
}

std::map<model::JobId, Selection> select_jobs(cli::BatchQueue& queue,
                                              const std::vector<JobReference>& references,
                                              const RecordFilter& filter) {
  std::vector<model::JobId> ids(references.size());
  std::ranges::transform(references, ids.begin(), &JobReference::id);
  std::map<model::JobId, Selection> selections;
  for (Record& record : ids.empty() ? list_records(queue, filter.only_user(), std::nullopt)
                                    : records_of(queue.status({{"jobs", ids}}))) {
    if (record.has_ended() || record.state == "COMPLETING") continue;
    Selection& selection = selections[record.job->id];
    const auto names_it = [&record](const JobReference& reference) { return record.is_named_by(reference); };
    if (filter.allows(record) && (ids.empty() || std::ranges::any_of(references, names_it))) {
      selection.chosen.push_back(std::move(record));
    } else {
      selection.whole = false;
    }
  }
  std::erase_if(selections, [](const auto& entry) { return entry.second.chosen.empty(); });
  return selections;
}

SignalScope signal_scope(Options& options, const std::vector<JobReference>& references) {
  const bool full = options.has("full");
  const bool batch = options.has("batch");
  SignalScope scope{.batch_shell = batch || full, .children = full, .steps = !batch || full};
  if (std::ranges::any_of(references,
                          [](const JobReference& reference) { return !reference.step.empty(); })) {
    if (references.size() > 1) throw InputError("name one job step at a time");
    scope = references[0].step == "batch" ? SignalScope{true, false, false}
                                          : SignalScope{.step = references[0].step};
  }
  return scope;
}

}  // namespace

int scancel(Invocation& call) {
  Options options(
      "A,account= b,batch M,clusters= ctld f,full help H,hurry i,interactive n,name= jobname= me w,nodelist= "
      "p,partition= q,qos= Q,quiet R,reservation= sibling= s,signal= t,state= usage u,user= v,verbose "
      "V,version wckey=");
  std::vector<JobReference> references;
  for (const std::string& word : options.parse(call.words(), Options::Operands::anywhere)) {
    for (JobReference& reference : parse_job_references(word)) references.push_back(std::move(reference));
  }
  if (call.explain(options, scancel_usage)) return 0;
  // To ignore one of these would cancel jobs that the user meant to spare.
  if (const Options::Given* const given = options.find("interactive reservation sibling wckey"))
    throw InputError(fmt::format("--{} is not supported, so nothing is cancelled", given->name));
  RecordFilter filter(options, call.queue());
  if (references.empty() && filter.is_empty()) throw InputError("No job identification provided");
  if (references.empty() && filter.users.empty()) filter.users = {call.queue().user()};
  const int number = options.read("signal", parse_signal).value_or(SIGKILL);
  const SignalScope scope = signal_scope(options, references);
  const bool cancels = number == SIGKILL && scope.step.empty();
  const bool verbose = options.has("verbose");
  std::ignore = options.has("ctld hurry quiet");
  call.warn(options.warnings());

  const std::map<model::JobId, Selection> selections = select_jobs(call.queue(), references, filter);
  int status = 0;
  // As in Slurm, it is no failure to cancel a job that has ended or never was.
  if (selections.empty() && !references.empty() && (verbose || !cancels)) {
    call.report_error(
        fmt::format("Kill job error on job id {}: Invalid job id specified", references.front().id));
    status = cancels ? 0 : 1;
  }
  for (const auto& [id, selection] : selections) {
    if (verbose) fmt::print(stderr, "scancel: {} job {}\n", cancels ? "Terminating" : "Signalling", id);
    try {
      cancels ? cancel_selection(call.queue(), id, selection)
              : signal_selection(call, selection, scope, number);
    } catch (const Error& error) {
      call.report_error(fmt::format("Kill job error on job id {}: {}", id, error.what()));
      status = 1;
    }
  }
  return status;
}

}  // namespace blomers::slurm
