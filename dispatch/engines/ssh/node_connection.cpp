#include "dispatch/engines/ssh/node_connection.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>

#include "core/log.hpp"
#include "core/text.hpp"
#include "dispatch/supervisor/shell/script.hpp"

namespace blomers::dispatch {
namespace {

/// "a", "b" and 3 more
std::string first_few(const std::vector<std::string>& paths) {
  constexpr std::size_t most = 3;
  std::string text;
  for (std::size_t at = 0; at < std::min(paths.size(), most); ++at)
    text += (at == 0 ? "" : ", ") + in_quotes(paths[at]);
  return paths.size() > most ? fmt::format("{} and {} more", text, paths.size() - most) : text;
}

/// For a task that failed in the work folder, where it may have missed its files.
std::string hint_about_folder(const Order& order, const Status& status) {
  constexpr int not_found = 127;
  if (status.outcome != Outcome::exited || status.exit == 0) return "";
  if (!order.staged) return missing_folder_message(order, working_folder(order));
  return status.exit == not_found
             ? fmt::format("only the files named in \"reads\" were copied to {}", order.nodes.front())
             : "";
}

}  // namespace

NodeConnection::NodeConnection(wire::EventLoop& loop, Route route, const Spool& spool, ClaimFunction claim,
                               const SshSettings& settings)
    : SupervisedEngine(loop, std::move(claim), settings.lost_after),
      route_(std::move(route)),
      spool_(spool),
      transfer_(loop, route_, settings.accept_new_files) {}

Spawn NodeConnection::relay_command() {
  std::error_code ignored;
  std::filesystem::remove(route_.control, ignored);
  return {route_.command_line("sh", true)};
}

std::string NodeConnection::greeting() const {
  return greeting_script(route_.spool());
}

void NodeConnection::on_ready(const Ready& ready) {
  if (ready.spool_id != node_.spool_id) transfer_.forget_all();
  node_ = ready;
  if (!ready.spool_id.empty()) spool_replaced_ = spool_.note_node(route_.node, ready.spool_id);
}

std::string NodeConnection::encode(const Request& request) const {
  return node_.shell ? script_for(request, route_.spool()) : SupervisedEngine::encode(request);
}

Start NodeConnection::start_request(const Attempt& attempt) const {
  Start request = SupervisedEngine::start_request(attempt);
  request.remote = true;
  Order& order = request.order;
  // With the node's spool, all trace of an earlier start is gone.
  order.started |= order.repeated && spool_replaced_ > system_clock().utc() - order.age;
  return request;
}

Release NodeConnection::release_request(const std::string& job_folder) {
  transfer_.forget(job_folder);
  const WorkFolderState state = work_folders_[job_folder];
  work_folders_.erase(job_folder);
  if (state.unchecked) log::warning("files of a job may remain in {}", work_folder_for_people(job_folder));
  return {job_folder, state.unchecked ? "" : state.last_use};
}

Status NodeConnection::failure_to_connect(const Order& order, const std::string& cause) const {
  if (!order.repeated)
    return {.outcome = Outcome::unreachable, .message = cause, .refused = is_refusal(cause)};
  return {.outcome = Outcome::lost,
          .message = "its node no longer answers, and may still be running it",
          .remote = true};
}

void NodeConnection::prepare(Attempt& attempt) {
  transfer_.deliver_inputs(attempt.order, [this, &attempt](const std::string& failure) {
    if (!connected()) return send_again(attempt, Seconds{0});
    if (!failure.empty()) return finish(attempt, {.outcome = Outcome::error, .message = failure});
    // The shell script cannot ask the agent for a permit.
    node_.shell&& attempt.order.leased ? claim_and_launch(attempt) : launch(attempt);
  });
}

void NodeConnection::progress(const Attempt& attempt, const Status& status) {
  Status remote = status;
  remote.remote = true;
  attempt.listener(remote);
}

void NodeConnection::collect(Attempt& attempt, const Status& ended) {
  Status status = ended;
  if (attempt.replies.contains(Reply::Kind::files)) work_folders_[attempt.order.folder].unchecked = true;
  if (attempt.replies.contains(Reply::Kind::files) || attempt.replies.contains(Reply::Kind::elsewhere))
    add_remark(status, hint_about_folder(attempt.order, status));
  FileTransfer::Done then = [this, &attempt, status](const std::string& failure) mutable {
    if (!failure.empty() && try_again_after_failure(attempt)) return;
    status.remote = !failure.empty();
    if (status.remote)
      add_remark(status, fmt::format("its output stays on {}, since {}", route_.node, failure));
    collect_outputs(attempt, std::move(status));
  };
  std::string failure;
  try {
    save_short_logs(attempt);
  } catch (const Error& error) {
    failure = error.what();
  }
  if (!failure.empty() || !attempt.replies.contains(Reply::Kind::logs)) return then(failure);
  transfer_.collect_logs(attempt.order, spool_.root(), std::move(then));
}

/// Whatever the outcome: a task that failed may have left a log, and one that was stopped its state.
void NodeConnection::collect_outputs(Attempt& attempt, Status status) {
  if (!status.started || attempt.order.superseded || attempt.order.execution.writes.empty())
    return collect_new_files(attempt, std::move(status));
  transfer_.collect_outputs(attempt.order, [this, &attempt, status](const std::string& failure) mutable {
    if (failure.empty()) return collect_new_files(attempt, std::move(status));
    if (try_again_after_failure(attempt)) return;
    if (status.succeeded()) status.outcome = Outcome::error;
    add_remark(status, fmt::format("its results are kept in {}, since {}",
                                   work_folder_for_people(attempt.order.folder), failure));
    collect_new_files(attempt, std::move(status));
  });
}

/// Only when no other task of the job is at work there, so that no file is half written.
void NodeConnection::collect_new_files(Attempt& attempt, Status status) {
  const auto state = work_folders_.find(attempt.order.folder);
  if (state == work_folders_.end() || !state->second.unchecked || !is_last_of_its_job(attempt))
    return finish(attempt, status);
  state->second.unchecked = false;
  transfer_.collect_new_files(attempt.order, [this, &attempt,
                                              status](const FileTransfer::NewFiles& files) mutable {
    const std::string where = work_folder_for_people(attempt.order.folder);
    std::string remark;
    if (!files.failure.empty()) {
      remark = fmt::format("any new files are kept in {}, since {}", where, files.failure);
    } else if (!files.kept.empty()) {
      remark = fmt::format("not copied back, and kept in {}: {}; files named in \"writes\" always come back",
                           where, first_few(files.kept));
    }
    WorkFolderState& folder = work_folders_[attempt.order.folder];
    if (remark != folder.last_remark) add_remark(status, remark);
    folder.last_use = remark.empty() ? files.last_use : "";
    folder.last_remark = remark;
    collect_new_files(attempt, std::move(status));  // another task may have ended meanwhile
  });
}

void NodeConnection::save_short_logs(const Attempt& attempt) const {
  if (attempt.replies.contains(Reply::Kind::logs)) return spool_.prepare(attempt.order.folder);
  for (const auto& [kind, ending] : {std::pair{Reply::Kind::output, ".out"}, {Reply::Kind::errors, ".err"}}) {
    const auto log = attempt.replies.find(kind);
    if (log == attempt.replies.end()) continue;
    spool_.prepare(attempt.order.folder);
    const std::string path = spool_.stem_path(attempt.order) + ending;
    const FileDescriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
    if (!file || !write_all(file.get(), log->second)) spool_.fail_write(path);
  }
}

/// A copy also fails when the connection breaks. Asking for the attempt's end again waits for a new one.
bool NodeConnection::try_again_after_failure(Attempt& attempt) {
  constexpr int most_tries = 3;
  if (++attempt.failed_collections >= most_tries) return false;
  send_again(attempt, Seconds{0.5});
  return true;
}

bool NodeConnection::is_last_of_its_job(const Attempt& attempt) const {
  const std::string prefix = attempt.order.folder + '/';
  for (auto other = attempts().lower_bound(prefix);
       other != attempts().end() && other->first.starts_with(prefix); ++other) {
    if (&other->second != &attempt && other->second.order.repeated) return false;
  }
  return true;
}

std::string NodeConnection::work_folder_for_people(const std::string& job_folder) const {
  return fmt::format("{}:{}/{}/work", route_.node, node_.spool, job_folder);
}

}  // namespace blomers::dispatch
