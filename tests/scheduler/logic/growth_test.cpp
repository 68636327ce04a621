// A job that grows while it runs.
#include "tests/scheduler/logic/running_tasks.hpp"

namespace blomers::service {
namespace {

using testing::HasSubstr;
using Verdict = JobGrowth::Verdict;

class GrowingJob : public RunningTasks {
 protected:
  void SetUp() override {
    id_ = submit(
        R"(<job name="j"><task name="n" command="read"/><task name="n.0" after="n" count="9" command="old"/>
                    <task name="n+x" after="n" command="old"/><task name="end" after="n.0 n+x" command="end"/></job>)");
    dispatcher_ = &attach();
    reader_ = next_order(*dispatcher_);
  }

  void start_growing(const std::string& tasks, const std::vector<std::string>& replaces = {"n+", "n.0"},
                     const std::string& user = "ann") {
    verdict_.reset();
    const std::string text =
        read_jobs(R"(<job name="part"><task name="n" command="true"/>)" + tasks + "</job>")[0].definition;
    execution().growth().grow(
        {user, reader_.stem(), text, replaces, "", [this](Verdict verdict, const std::string& message) {
           verdict_ = verdict;
           message_ = message;
         }});
  }

  std::optional<Verdict> verdict() {
    time_.run_until([&] { return verdict_.has_value(); });
    return verdict_;
  }

  /// Lets each task succeed, and lists them with their commands.
  std::string run_to_the_end() {
    std::string done;
    while (outcome_of(id_) == "unfinished") {
      const orders::Order order = next_order(*dispatcher_);
      done += order.task + "=" + order.command + " ";
      report(order, exited(0));
    }
    return done;
  }

  void restart() {
    attached_.clear();
    crash_and_restart();
    dispatcher_ = &attach();
  }

  static constexpr const char* two_copies = R"(<task name="n.0" after="n" count="2" command="new"/>)";
  queue::JobId id_ = 0;
  Attached* dispatcher_ = nullptr;
  orders::Order reader_;
  std::optional<Verdict> verdict_;
  std::string message_;
};

TEST_F(GrowingJob, RunsTheNewTasksInPlaceOfTheOld) {
  start_growing(two_copies);
  EXPECT_EQ(verdict(), Verdict::grown);
  EXPECT_THAT(message_, HasSubstr("2 tasks"));
  EXPECT_EQ(jobs().queue().task_count(), 4);
  EXPECT_THAT(run_to_the_end(), testing::MatchesRegex("(n.0.[01].=new ){2}end=end "));
  EXPECT_EQ(outcome_of(id_), "done");
  EXPECT_EQ(jobs().journal().find(id_).value().tasks, 4);
}

TEST_F(GrowingJob, GrowsOnceThroughARestartAndARepeatedRequest) {
  start_growing(two_copies);
  ASSERT_EQ(verdict(), Verdict::grown);
  restart();
  start_growing(R"(<task name="more" after="n" command="new"/>)");
  EXPECT_EQ(verdict(), Verdict::over);
  EXPECT_THAT(run_to_the_end(), testing::MatchesRegex("(n.0.[01].=new ){2}end=end "));
}

TEST_F(GrowingJob, IsAsBeforeIfItsGrowthNeverReachedTheDisk) {
  set_disk_writable(false);
  start_growing(two_copies);
  time_.run_for(10s);
  EXPECT_FALSE(verdict_);
  restart();
  EXPECT_EQ(queued(id_)->task_count(), 12);
  EXPECT_EQ(next_order(*dispatcher_).stem(), reader_.stem());
  start_growing(two_copies);
  EXPECT_EQ(verdict(), Verdict::grown);
}

TEST_F(GrowingJob, IsLeftWholeByABadRequest) {
  for (const auto& [tasks, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {R"(<task name="end" after="n" command="x"/>)", "repeated"},
           {R"(<task name="loose" command="x"/>)", "must all follow"},
           {R"(<task name="hold" after="n"/>)", "needs a command"},
           {R"(<task name="wide" after="n" count="999999" command="x"/>)", "limit of 1000000 tasks"}}) {
    start_growing(tasks);
    EXPECT_EQ(verdict(), Verdict::refused) << tasks;
    EXPECT_THAT(message_, HasSubstr(cause));
  }
  start_growing(two_copies, {"n.0"}, "bob");
  EXPECT_EQ(verdict(), Verdict::over);
  EXPECT_EQ(queued(id_)->task_count(), 12);
  EXPECT_EQ(queued(id_)->running(), 1);
}

TEST_F(GrowingJob, CannotReplaceATaskThatHasRun) {
  report(reader_, exited(0));
  for (reader_ = next_order(*dispatcher_); reader_.task != "end"; reader_ = next_order(*dispatcher_))
    report(reader_, exited(0));
  execution().growth().grow({"ann",
                             reader_.stem(),
                             R"({"name": "p", "tasks": [{"name": "end", "command": "true"}]})",
                             {"n+"},
                             "",
                             [this](Verdict verdict, const std::string&) { verdict_ = verdict; }});
  EXPECT_EQ(verdict(), Verdict::refused);
}

TEST_F(GrowingJob, DoesNotGrowOnceTheCommandHasStartedOrTheJobIsCancelled) {
  report(reader_, {.started = time_.utc()});
  start_growing(two_copies);
  EXPECT_EQ(verdict(), Verdict::started);
  EXPECT_EQ(request(&PersistentQueue::cancel, id_), "");
  start_growing(two_copies);
  EXPECT_EQ(verdict(), Verdict::over);
}

}  // namespace
}  // namespace blomers::service
