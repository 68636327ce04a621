#include "scheduler/alerts/announcer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "core/json.hpp"
#include "core/log.hpp"
#include "core/process/system.hpp"
#include "core/text.hpp"
#include "scheduler/alerts/detection/json.hpp"

namespace blomers::service {
namespace {

/// Progress reaches the disk many times a second, and one look serves it all.
constexpr Seconds announcement_delay{0.5};

std::string headline_of(const db::JobRow& job, bool of_start) {
  const std::string outcome = of_start ? "" : job.end.value().outcome;
  const char* const verb = of_start              ? "has started"
                           : outcome == "done"   ? "is done"
                           : outcome == "failed" ? "has failed"
                                                 : "was cancelled";
  return fmt::format("Job {} {} {}", job.id, in_quotes(job.name), verb);
}

std::string mail_text(const db::JobRow& job, bool of_start, const std::string& site) {
  std::string text =
      fmt::format("{}.\n\nSite:      {}\nUser:      {}\nSubmitted: {}\n", headline_of(job, of_start),
                  printable(site), printable(job.user), format_local_time(job.submitted));
  if (of_start) return text + fmt::format("\n\"blomers explain {}\" says when it should end.\n", job.id);
  const db::JobEnd& end = job.end.value();
  text += fmt::format(
      "Ended:     {}\nTasks:     {} of {} done, {} failed, {} skipped\n\n\"blomers logs {}\" shows its "
      "output.\n",
      format_local_time(end.time), end.done, job.tasks, end.failed, end.skipped, job.id);
  if (end.outcome != "done")
    text += fmt::format(
        "\"blomers explain {0}\" says what went wrong, and \"blomers retry {0}\" resumes it.\n", job.id);
  return text;
}

std::string webhook_text(const db::JobRow& job, const std::string& event, const std::string& site) {
  const bool of_start = event == "start";
  Json body{{"text", alerts::chat_text(headline_of(job, of_start))},
            {"event", event},
            {"site", site},
            {"id", job.id},
            {"name", job.name},
            {"user", job.user},
            {"state", "running"},
            {"tasks", job.tasks},
            {"submitted", unix_seconds(job.submitted)}};
  if (const std::optional<db::JobEnd>& end = job.end; end && !of_start)
    body.update({{"state", end->outcome},
                 {"ended", unix_seconds(end->time)},
                 {"done", end->done},
                 {"failed", end->failed},
                 {"skipped", end->skipped}});
  return dump_json(body);
}

bool has_come_about(const std::string& event, const db::JobRow& job) {
  if (!job.end || event == "end") return true;
  if (event == "failure") return job.end->outcome != "done";
  return job.end->done + job.end->failed > 0 || job.end->core_time > Seconds{0};
}

}  // namespace

Announcer::Announcer(wire::Executor& executor, db::Database& database, GroupCommit& commits,
                     PersistentQueue& jobs)
    : executor_(executor),
      store_(database),
      commits_(commits),
      jobs_(jobs),
      timer_(executor.make_timer([this] { send_due(); })) {
  jobs.observe([this] {
    if (sender_ && !timer_->pending()) timer_->start(announcement_delay);
  });
}

void Announcer::configure(alerts::AnnouncementSettings settings, std::string site) {
  settings_ = std::move(settings);
  site_ = site.empty() ? host_name() : std::move(site);
}

void Announcer::set_sender(alerts::MessageSender sender) {
  sender_ = std::move(sender);
  timer_->start(Seconds{0});
}

void Announcer::check(const model::Job& job) const {
  try {
    for (const model::Announcement& announcement : job.announcements)
      alerts::allowed_recipient(settings_, announcement.to);
  } catch (const InputError& refusal) {
    throw InputError(fmt::format("the job {} cannot be announced: {}", in_quotes(job.name), refusal.what()));
  }
}

void Announcer::send_due() {
  // One who asks for both the end and a failure gets one message.
  std::set<std::tuple<queue::JobId, std::string, bool>> told;
  for (const db::AnnouncementRow& row : store_.due()) {
    const db::JobRow job = jobs_.journal().find(row.job).value();
    const bool wanted =
        has_come_about(row.event, job) && told.emplace(row.job, row.recipient, row.event == "start").second;
    if (!under_way_.insert(row.id).second) continue;
    if (!wanted) {
      finish(row.id);
    } else if (!send(row, job)) {
      under_way_.erase(row.id);
      return timer_->start(Seconds{10});
    }
  }
}

/// False if the sender is too busy.
bool Announcer::send(const db::AnnouncementRow& row, const db::JobRow& job) {
  alerts::JobMessage message;
  try {
    message.recipient = alerts::allowed_recipient(settings_, row.recipient);
  } catch (const InputError& refusal) {
    log::warning("job {} is not announced: {}", job.id, refusal.what());
    finish(row.id);
    return true;
  }
  const bool of_start = row.event == "start";
  message.subject = headline_of(job, of_start);
  message.body = alerts::is_webhook(message.recipient) ? webhook_text(job, row.event, site_)
                                                       : mail_text(job, of_start, site_);
  return sender_(message, settings_.mail,
                 [this, id = row.id] { executor_.post([this, id] { finish(id); }); });
}

void Announcer::finish(std::int64_t id) {
  commits_.commit(
      {.write = [this, id] { store_.remove(id); }, .committed = [this, id] { under_way_.erase(id); }});
}

}  // namespace blomers::service
