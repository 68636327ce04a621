#include "cli/client/run_claim.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <cerrno>

#include "cli/client/submission.hpp"
#include "core/json.hpp"
#include "core/process/system.hpp"
#include "planner/import/htcondor/htcondor.hpp"
#include "planner/model/variables/task_source.hpp"
#include "wire/tls/certificate.hpp"
#include "wire/unknown_parameter.hpp"

namespace blomers::cli {
namespace {

using dispatch::PrivateScheduler;

/// A lock for the whole machine that needs no file: a socket with an abstract name. Empty if it is taken.
FileDescriptor try_lock(const std::string& name) {
  FileDescriptor lock(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  ("blomers-run-" + tls::sha256(name)).copy(address.sun_path + 1, sizeof address.sun_path - 1);
  if (lock && ::bind(lock.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0)
    return lock;
  if (errno != EADDRINUSE) throw_errno("cannot tell whether the same command is running");
  return {};
}

/// The nodes of a DAG that are read again as it runs count only by the DAG's own text, since a killed run may
/// have changed their files.
Json identity_of(Json params) {
  if (member(params, "jobs").size() != 1) return params;
  Json& job = params["jobs"][0];
  std::optional<std::uint64_t> workflow;
  Json first_tasks = Json::array();
  for (const Json& task : member(job, "tasks")) {
    const Json& variables = member(task, "env");
    const auto source = std::find_if(variables.begin(), variables.end(), [](const Json& variable) {
      return variable.value("name", "") == model::source_variable;
    });
    if (source == variables.end() && !task.contains("after") && !task.contains("after-end"))
      first_tasks.push_back(task);
    if (source != variables.end() && !workflow)
      workflow = foreign::workflow_digest(source->value("value", ""));
  }
  if (workflow) job = {{"name", job["name"]}, {"workflow", *workflow}, {"tasks", std::move(first_tasks)}};
  return params;
}

}  // namespace

RunClaim::RunClaim(Session& session, const Json& params)
    : digest_(tls::sha256(dump_json(identity_of(params))).substr(0, 16)),
      key_prefix_(digest_ + '-' + tls::sha256(host_name()).substr(0, 8) + '-') {
  if (session.has_scheduler()) {
    take_up_killed_run(connection_.emplace(SchedulerConnection::configured(session)));
  } else {
    start_private_scheduler(session);
  }
  if (resumes_) return;
  key_ = key_prefix_ + random_token(8);
  key_lock_ = try_lock(key_);
}

/// In the folder of a killed run if there is one, and otherwise in any that is free.
void RunClaim::start_private_scheduler(Session& session) {
  const auto try_folder = [&](const std::filesystem::path& folder) {
    FileDescriptor lock = try_lock(folder);
    std::optional<PrivateScheduler> scheduler = lock ? PrivateScheduler::start_in(folder) : std::nullopt;
    if (!scheduler) return;
    SchedulerConnection connection = SchedulerConnection::to_private(session, std::move(*scheduler));
    if (!take_up_killed_run(connection) && connection_) return;
    connection_.emplace(std::move(connection));
    folder_lock_ = std::move(lock);
  };
  const std::vector<std::filesystem::path> used = PrivateScheduler::folders_for(digest_);
  for (auto folder = used.begin(); folder != used.end() && !resumes_; ++folder) try_folder(*folder);
  for (int number = 1; !connection_; ++number) {
    const std::filesystem::path folder = PrivateScheduler::folder_for(digest_, number);
    if (std::ranges::count(used, folder) == 0) try_folder(folder);
  }
}

std::vector<RunClaim::EarlierRun> RunClaim::earlier_runs(SchedulerConnection& connection) const {
  std::vector<EarlierRun> runs;
  for (const Json& job : connection.own_queued_jobs()) {
    std::string key = connection.job(job.at("id")).value("key", "");
    if (key.starts_with(digest_) && job.at("state") != "unreadable")
      runs.push_back({std::move(key), job.value("attended", true)});
  }
  return runs;
}

/// A run on this machine lives while it has its lock. Of one elsewhere, only its dispatcher shows that.
bool RunClaim::take_up_killed_run(SchedulerConnection& connection) {
  for (const EarlierRun& run : earlier_runs(connection)) {
    if (!run.key.starts_with(key_prefix_) && run.has_dispatcher && connection.private_scheduler() == nullptr)
      continue;
    key_lock_ = try_lock(run.key);
    if (!key_lock_) continue;
    key_ = run.key;
    resumes_ = true;
    break;
  }
  return resumes_;
}

Json RunClaim::submit(Json params) {
  params["key"] = key_;
  try {
    return submit_once(connection_->scheduler(), params);
  } catch (const InputError&) {
    // Looked for only now, since the identical run may have started at the same moment.
    if (earlier_runs(*connection_).empty()) throw;
  }
  params["allow_namesakes"] = true;
  try {
    return submit_once(connection_->scheduler(), std::move(params));
  } catch (const InputError& error) {
    if (!wire::refuses_unknown_parameter(error.what(), "allow_namesakes")) throw;
    throw InputError(
        "an identical run is in the queue, and this scheduler is too old to hold two jobs of one name; "
        "rename this one");
  }
}

}  // namespace blomers::cli
