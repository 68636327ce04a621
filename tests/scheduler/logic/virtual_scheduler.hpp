// A fixture: the scheduler's logic on a real database, in virtual time, with no socket, thread or process.
#pragma once

#include <gmock/gmock.h>

#include "core/json.hpp"
#include "planner/formats/jobs.hpp"
#include "tests/scheduler/logic/scheduler_parts.hpp"
#include "tests/scheduler/logic/virtual_executor.hpp"
#include "tests/support/folder.hpp"

namespace blomers::service {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class VirtualScheduler : public testing::Test {
 protected:
  /// What a request has come to so far.
  struct Answer {
    bool done = false;
    std::string error;
    queue::JobId id = 0;  ///< of a submitted job
  };

  VirtualScheduler() { crash_and_restart(); }

  /// It comes back with one idle node, "n1", of one core.
  void crash_and_restart() {
    parts_.reset();
    time_.clear();
    parts_.emplace(time_, folder_ / "scheduler.db");
    report_node("n1");
  }

  void report_node(const std::string& name, int cores = 1, double used = 0) {
    parts_->report_node(name, cores, used);
  }

  void set_disk_writable(bool writable) {
    parts_->database.execute(writable ? "PRAGMA query_only = OFF" : "PRAGMA query_only = ON");
  }

  static wire::Call call_for(const std::shared_ptr<Answer>& answer, const std::string& user = "ann") {
    return {"1", Json::object(), {user, wire::Role::submitter}, {}, [answer](const std::string& text) {
              answer->done = true;
              answer->error = parse_json(text).value("/error/message"_json_pointer, "");
            }};
  }

  std::vector<Submitted> read_jobs(const std::string& xml, const std::string& user = "ann") const {
    std::vector<Submitted> read;
    for (model::Job& job : formats::read_jobs(xml, "test.xml", time_.utc())) {
      job.user = user;
      read.push_back({job, dump_json(formats::job_to_json(job))});
    }
    return read;
  }

  /// Makes the request, as "jobs.submit" does, and lets no time pass.
  std::shared_ptr<Answer> start_submit(const std::string& xml, const std::string& user = "ann",
                                       const std::string& key = "") {
    auto answer = std::make_shared<Answer>();
    const wire::Call call = call_for(answer, user);
    const auto submitted = std::make_shared<std::vector<Submitted>>(read_jobs(xml, user));
    parts_->admission.admit(call, submitted, key, [this, call, submitted, key, answer] {
      jobs().submit(call, *submitted, "test.xml", key, [call, answer](const std::vector<db::JobRow>& rows) {
        answer->id = rows.front().id;
        call.reply_text("{}");
      });
    });
    return answer;
  }

  Answer await(const std::shared_ptr<Answer>& answer) {
    EXPECT_TRUE(time_.run_until([&] { return answer->done; }));
    return *answer;
  }

  /// Returns as soon as the job is queued, before it is planned.
  queue::JobId submit(const std::string& xml, const std::string& user = "ann", const std::string& key = "") {
    const Answer answer = await(start_submit(xml, user, key));
    EXPECT_EQ(answer.error, "");
    return answer.id;
  }

  /// Makes a request of the queue, such as `&PersistentQueue::cancel`, and gives its error, if any.
  template <class Request, class... Arguments>
  std::string request(Request method, const Arguments&... arguments) {
    const auto answer = std::make_shared<Answer>();
    const wire::Call call = call_for(answer);
    std::invoke(method, jobs(), call, arguments..., [call] { call.reply_text("{}"); });
    return await(answer).error;
  }

  /// With the job of `corrected`, if that is not empty. Gives the error, if any.
  std::string retry(queue::JobId id, const std::string& corrected = "") {
    const auto answer = std::make_shared<Answer>();
    const wire::Call call = call_for(answer);
    jobs().retry(
        call, id, [call] { call.reply_text("{}"); },
        corrected.empty() ? std::nullopt : std::optional(read_jobs(corrected).front().job));
    return await(answer).error;
  }

  /// As the journal has it: "done", "failed", "cancelled", or "unfinished".
  std::string outcome_of(queue::JobId id) {
    return jobs().journal().find(id).value().end.value_or(db::JobEnd{.outcome = "unfinished"}).outcome;
  }

  const queue::QueuedJob* queued(queue::JobId id) { return jobs().queue().find(id); }
  PersistentQueue& jobs() { return parts_->jobs; }
  Planning& planning() { return parts_->planning; }
  TaskExecution& execution() { return parts_->execution; }

  test::ScratchFolder folder_;
  test::VirtualExecutor time_;
  std::optional<SchedulerParts> parts_;
};

/// A job of one task that only holds a core for a while.
inline std::string reservation(const std::string& name, const std::string& estimate,
                               const std::string& fields = "") {
  return "<job name='" + name + "' " + fields + "><task name='t' estimate='" + estimate + "'/></job>";
}

}  // namespace blomers::service
