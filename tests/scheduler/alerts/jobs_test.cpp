#include "tests/scheduler/alerts/site.hpp"

namespace blomers::alerts {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using JobState = JobReading::State;

TEST(Deadlines, ARiskWarnsAndAnExpectedMissIsCritical) {
  Site site;
  JobReading& job = site.add_job("film");
  const Timestamp due = job.deadline.value();
  EXPECT_THAT(site.pass(5min), IsEmpty());
  job.cautious_end = due + 10min;
  EXPECT_THAT(site.pass(5min), ElementsAre(HasSubstr("1 warning: the job \"film\" may end 10m")));
  job.expected_end = due + 2min;
  EXPECT_THAT(site.pass(5min), ElementsAre(HasSubstr("1 critical: the job \"film\" is expected to end 2m")));
  site.restart();
  job.planned = false;
  job.label = "film #1";
  EXPECT_THAT(site.pass(1h), IsEmpty());
  job.state = JobState::done;
  job.ended = due - 1s;
  EXPECT_THAT(site.pass(15s), ElementsAre(HasSubstr("1 resolved")));
}

TEST(Deadlines, OneThatIsMissedOrGivenUpIsNotResolved) {
  for (const auto& [state, reason] : {std::pair{JobState::done, "has ended after its deadline"},
                                      {JobState::cancelled, "was cancelled"},
                                      {JobState::failed, "has failed"}}) {
    Site site;
    JobReading& job = site.add_job("film");
    job.ended = job.expected_end.emplace(job.deadline.value() + 1min);
    ASSERT_EQ(site.pass(5min).size(), 1U);
    job.state = state;
    EXPECT_THAT(site.pass(15s), ElementsAre(testing::AllOf(HasSubstr("1 closed"), HasSubstr(reason))));
  }
}

TEST(CannotStart, WorkThatFitsNowhereOrHasNoDispatcherIsAnAlertUntilItRuns) {
  Site site;
  site.add_job("big").misfit = "task t: needs 64 cores";
  site.add_job("lone").lacks_dispatcher = true;
  EXPECT_THAT(site.pass(1min), IsEmpty());
  EXPECT_THAT(site.pass(5min),
              ElementsAre("1 warning: the job \"big\" of ann cannot start: task t: needs 64 cores",
                          "2 warning: the job \"lone\" of ann cannot start: it has no dispatcher"));
  site.jobs[0].held = true;
  site.jobs[1].lacks_dispatcher = false;
  site.jobs[1].nodes = {"n1"};
  EXPECT_THAT(site.pass(15s), ElementsAre(HasSubstr("the job is held"), HasSubstr("2 resolved")));
}

TEST(FailedJobs, EachFailureIsSentOnceAndOnlyASuccessfulRetryResolvesIt) {
  Site site;
  JobReading& job = site.add_job("survey");
  const auto set = [&](JobState state) {
    job.state = state;
    job.ended = site.clock.utc();
    job.failure = state == JobState::failed ? "1 of 9 tasks failed" : "";
  };
  set(JobState::failed);
  EXPECT_THAT(site.pass(1min),
              ElementsAre("1 warning: the job \"survey\" of ann has failed: 1 of 9 tasks failed"));
  EXPECT_EQ(to_json(site.firing()).at("job"), 1);
  site.restart();
  EXPECT_THAT(site.pass(5min), IsEmpty());
  set(JobState::queued);
  EXPECT_THAT(site.pass(5min), IsEmpty());
  set(JobState::failed);
  EXPECT_THAT(site.pass(1min), ElementsAre(HasSubstr("has failed again"), HasSubstr("2 warning")));
  set(JobState::done);
  EXPECT_THAT(site.pass(1min), ElementsAre(HasSubstr("2 resolved")));
  set(JobState::failed);
  ASSERT_EQ(site.pass(1min).size(), 1U);
  job.failure.clear();
  EXPECT_THAT(site.pass(1min), ElementsAre(HasSubstr("it is no longer recent")));
  EXPECT_THAT(site.evaluator->watched_jobs(), IsEmpty());
}

}  // namespace
}  // namespace blomers::alerts
