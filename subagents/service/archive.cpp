#include "subagents/service/archive.hpp"

#include <malloc.h>

#include "core/log.hpp"

namespace blomers::agent {
namespace {

/// Queries get a small part of the queue, so that a flood of them cannot crowd out saves and reports.
constexpr std::size_t most_waiting_questions = 256;
constexpr std::size_t most_waiting_work = 8192;

}  // namespace

Archive::Archive(const std::filesystem::path& state_folder)
    : history_(state_folder / "history.db", system_clock()),
      files_(state_folder / "reports"),
      worker_(std::in_place, 1, most_waiting_work) {}

Archive::~Archive() {
  worker_.reset();
  log::failures_of([this] { history_.save(retention_); });
}

void Archive::configure(const Settings& settings) {
  retention_ = settings.retention;
  reports_kept_ = settings.reports_kept;
}

void Archive::save() {
  if (save_waits_.exchange(true)) return;
  const bool queued = worker_->submit([this, retention = retention_](const std::stop_token&) {
    save_waits_ = false;
    history_.save(retention);
    // What a large query or list of packages took goes back to the system.
    malloc_trim(0);
  });
  if (!queued) save_waits_ = false;
}

void Archive::file(reports::NodeIdentity node, std::shared_ptr<const reports::StatisticalReport> report) {
  // If the disk is so far behind that this is refused, the report is still served from memory.
  std::ignore = worker_->submit([this, node = std::move(node), report = std::move(report)](
                                    const std::stop_token&) { files_.write(node, *report, reports_kept_); });
}

bool Archive::consult(std::function<void(history::History&)> question) {
  const auto answer = [this, question = std::move(question)](const std::stop_token&) {
    --questions_;
    question(history_);
  };
  if (++questions_ <= most_waiting_questions && worker_->submit(answer)) return true;
  --questions_;
  return false;
}

}  // namespace blomers::agent
