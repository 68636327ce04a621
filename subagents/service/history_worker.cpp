#include "subagents/service/history_worker.hpp"

#include <malloc.h>

#include "core/log.hpp"
#include "db/history/file_name.hpp"

namespace blomers::agent {
namespace {

/// Queries get a small part of the queue, so that a flood of them cannot crowd out saves and reports.
constexpr std::size_t most_waiting_queries = 256;
constexpr std::size_t most_waiting_work = 8192;

}  // namespace

HistoryWorker::HistoryWorker(const std::filesystem::path& state_folder)
    : history_(state_folder / db::history_file_name, system_clock()),
      files_(state_folder / "reports"),
      worker_(std::in_place, 1, most_waiting_work) {}

HistoryWorker::~HistoryWorker() {
  worker_.reset();
  log::failures_of([this] { history_.save(retention_); });
}

void HistoryWorker::configure(const Settings& settings) {
  retention_ = settings.retention;
  reports_kept_ = settings.reports_kept;
}

void HistoryWorker::save() {
  if (save_waits_.exchange(true)) return;
  const bool queued = worker_->submit([this, retention = retention_](const std::stop_token&) {
    save_waits_ = false;
    history_.save(retention);
    // What a large query or list of packages took goes back to the system.
    malloc_trim(0);
  });
  if (!queued) save_waits_ = false;
}

void HistoryWorker::write_report(reports::NodeIdentity node,
                                 std::shared_ptr<const reports::StatisticalReport> report) {
  // If the disk is so far behind that this is refused, the report is still served from memory.
  std::ignore = worker_->submit([this, node = std::move(node), report = std::move(report)](
                                    const std::stop_token&) { files_.write(node, *report, reports_kept_); });
}

bool HistoryWorker::submit_query(std::function<void(history::History&)> query) {
  const auto answer = [this, query = std::move(query)](const std::stop_token&) {
    --queries_;
    query(history_);
  };
  if (++queries_ <= most_waiting_queries && worker_->submit(answer)) return true;
  --queries_;
  return false;
}

}  // namespace blomers::agent
