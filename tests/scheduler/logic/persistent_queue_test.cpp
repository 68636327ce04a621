// The queue and its journal agree, through crashes and a disk that cannot be written.
#include "tests/scheduler/logic/virtual_scheduler.hpp"

namespace blomers::service {
namespace {

using QueueWriter = VirtualScheduler;

void write_nothing(queue::JobId /*id*/) {}
void fail_to_write(queue::JobId /*id*/) {
  throw Error("no");
}

TEST_F(QueueWriter, AJobIsQueuedOnlyOnceItIsOnDisk) {
  const auto answer = start_submit(reservation("a", "1h"));
  EXPECT_THAT(jobs().queue().jobs(), IsEmpty());
  const queue::JobId id = await(answer).id;
  crash_and_restart();
  EXPECT_NE(queued(id), nullptr);
}

TEST_F(QueueWriter, ASubmissionIsAllOrNothingAndItsKeyCountsOnce) {
  const queue::JobId id = submit(reservation("a", "1h"), "ann", "key");
  EXPECT_EQ(submit(reservation("a", "1h"), "ann", "key"), id);
  EXPECT_THAT(
      await(start_submit("<jobs>" + reservation("b", "1h") + reservation("a", "1h") + "</jobs>")).error,
      HasSubstr("in the queue already"));
  EXPECT_EQ(jobs().queue().jobs().size(), 1);
  EXPECT_FALSE(jobs().journal().latest_named("ann", "b"));
}

TEST_F(QueueWriter, ARequestThatCannotBeWrittenChangesNothing) {
  const queue::JobId id = submit(reservation("a", "1h", "start='+1h'"));
  set_disk_writable(false);
  EXPECT_THAT(await(start_submit(reservation("b", "1h"))).error, HasSubstr("nothing was changed"));
  EXPECT_THAT(request(&PersistentQueue::hold, id, true), HasSubstr("nothing was changed"));
  EXPECT_THAT(request(&PersistentQueue::cancel, id), HasSubstr("nothing was changed"));
  ASSERT_EQ(jobs().queue().jobs().size(), 1);
  EXPECT_FALSE(queued(id)->held());
}

TEST_F(QueueWriter, ProgressIsWrittenOnceTheDiskIsBack) {
  const queue::JobId id = submit(reservation("a", "10s"));
  set_disk_writable(false);
  time_.run_for(1min);
  bool saved = false;
  jobs().when_saved([&] { saved = true; });
  ASSERT_NE(queued(id), nullptr);
  EXPECT_TRUE(queued(id)->finished());
  EXPECT_FALSE(saved);
  set_disk_writable(true);
  time_.run_for(3s);
  EXPECT_TRUE(saved);
  EXPECT_EQ(queued(id), nullptr);
  EXPECT_EQ(outcome_of(id), "done");
}

TEST_F(QueueWriter, AReservationEndsOnTimeAcrossACrash) {
  const queue::JobId id = submit(reservation("a", "100s"));
  time_.run_for(50s);
  crash_and_restart();
  time_.run_for(49s);
  EXPECT_EQ(outcome_of(id), "unfinished");
  time_.run_for(2s);
  EXPECT_EQ(outcome_of(id), "done");
}

TEST_F(QueueWriter, AHoldOutlastsACrash) {
  const queue::JobId id = submit(reservation("a", "10s", "start='+10s'"));
  EXPECT_EQ(request(&PersistentQueue::hold, id, true), "");
  crash_and_restart();
  time_.run_for(1h);
  ASSERT_NE(queued(id), nullptr);
  EXPECT_FALSE(queued(id)->has_started());
  EXPECT_EQ(request(&PersistentQueue::hold, id, false), "");
  time_.run_for(11s);
  EXPECT_EQ(outcome_of(id), "done");
}

TEST_F(QueueWriter, ARetryKeepsWhatWasDone) {
  const queue::JobId id = submit("<job name='a'><task name='t' count='2' estimate='10s'/></job>");
  time_.run_for(15s);
  EXPECT_THAT(retry(id), HasSubstr("has not ended"));
  EXPECT_EQ(request(&PersistentQueue::cancel, id), "");
  EXPECT_EQ(outcome_of(id), "cancelled");
  EXPECT_EQ(retry(id), "");
  EXPECT_EQ(queued(id)->done(), 1);
  time_.run_for(11s);
  EXPECT_THAT(retry(id), HasSubstr("nothing to retry"));
}

TEST_F(QueueWriter, ADelegatedJobLeavesTheQueueUntilItIsTakenBack) {
  const queue::JobId id = submit(reservation("a", "1h", "start='+1h'"));
  EXPECT_THROW(jobs().delegate(id, fail_to_write), Error);
  EXPECT_NE(queued(id), nullptr);
  jobs().delegate(id, write_nothing);
  time_.run_for(1s);
  EXPECT_EQ(planning().schedule()->planned(id), nullptr);
  EXPECT_EQ(outcome_of(id), "unfinished");
  jobs().take_back(id, write_nothing);
  time_.run_for(1s);
  EXPECT_NE(planning().schedule()->planned(id), nullptr);

  jobs().delegate(id, write_nothing);
  jobs().end_delegated(id, {time_.utc(), "failed"}, write_nothing);
  jobs().take_back(id, write_nothing);
  EXPECT_EQ(queued(id), nullptr);
  EXPECT_EQ(outcome_of(id), "failed");
}

TEST_F(QueueWriter, AHostedJobComesAndGoesWithItsAgreementOrNotAtAll) {
  const model::Job job = read_jobs(reservation("a", "1h")).front().job;
  EXPECT_THROW(jobs().add_hosted(job, fail_to_write), Error);
  EXPECT_FALSE(jobs().journal().latest_named("ann", "a"));
  queue::JobId id = 0;
  jobs().add_hosted(job, [&](queue::JobId added) { id = added; });
  EXPECT_THROW(jobs().end_hosted(id, "returned", fail_to_write), Error);
  EXPECT_NE(queued(id), nullptr);
  EXPECT_EQ(outcome_of(id), "unfinished");
  jobs().end_hosted(id, "returned", write_nothing);
  EXPECT_EQ(queued(id), nullptr);
  EXPECT_EQ(outcome_of(id), "returned");
}

}  // namespace
}  // namespace blomers::service
