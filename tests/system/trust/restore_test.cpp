// blomers restore, and what is known of the time after the backup.
#include <fstream>

#include "tests/system/trust/site.hpp"
#include "wire/access/profile.hpp"

namespace blomers::test {
namespace {

class Restore : public testing::Test {
 protected:
  /// The backup has a job that has yet to start, and that then runs to its end.
  void SetUp() override {
    ASSERT_TRUE(scheduler.node_becomes("n1", "ok"));
    const std::string jobs = R"(<jobs><job name="job">
      <task name="t" count="3"><command>echo $BLOMERS_INDEX >>starts</command></task>
      <task name="last" after="t" retries="1" backoff="0.1s"><command>echo x >>starts; exit 3</command></task>
      </job></jobs>)";
    scheduler.call("jobs.submit", {{"text", jobs}, {"directory", folder.path()}});
    token = scheduler.call("tokens.create", {{"user", "ada"}});
    ASSERT_EQ(scheduler.blomers({"backup", folder / "backup"}).status, 0);
    ASSERT_EQ(dispatch().status, 1);
    ended = job();
    starts = folder.read("starts");
    ASSERT_EQ(starts.size(), 10);
  }

  Outcome dispatch() const {
    return scheduler.blomers({"wait", "--run", "--engine", "local", "--spool", folder / "spool", "job"});
  }
  Outcome restore(const Words& options = {}) const {
    return scheduler.blomers(Words{"restore", folder / "backup", "--state-dir", scheduler.state_dir()} +
                             options);
  }
  Json job() const { return scheduler.call("jobs.get", {{"job", "job"}}); }
  void damage(const std::string& file) const { std::fstream(file).seekp(4096) << std::string(4096, 'x'); }

  ScratchFolder folder;
  RunningAgent agent{"n1"};
  RunningScheduler scheduler{{"--agent", agent.address()}};
  Json token;
  Json ended;
  std::string starts;
};

TEST_F(Restore, EndsAndRevocationsAreTakenFromTheStateThatIsReplaced) {
  scheduler.call("grants.revoke", {{"id", token["id"]}});
  const Json lost = scheduler.call("jobs.submit", waiting_job("lost"))["jobs"][0]["id"];
  EXPECT_THAT(restore().errors, HasSubstr("stop it first"));
  scheduler.kill();
  const Json done = parse_json(restore({"--json"}).output);
  EXPECT_EQ(done["ended_jobs"], 1);
  EXPECT_EQ(done["lost_jobs"], 1);
  EXPECT_TRUE(std::filesystem::exists(done.value("replaced", "") + "/scheduler.db"));
  scheduler.start();
  EXPECT_EQ(job(), ended);
  EXPECT_EQ(scheduler.call("grants.list")["grants"][0]["status"], "revoked");
  EXPECT_GT(scheduler.call("jobs.submit", waiting_job("next"))["jobs"][0]["id"], lost);
}

TEST_F(Restore, WithTheDiskLostTheDispatchersSpoolGivesTheEndsAndNothingRunsAgain) {
  scheduler.kill();
  std::filesystem::remove_all(scheduler.state_dir());
  ASSERT_EQ(restore().status, 0);
  scheduler.start();
  EXPECT_TRUE(job().contains("restored"));
  const double restarted = unix_seconds(system_clock().utc());
  EXPECT_EQ(dispatch().status, 1);
  EXPECT_EQ(folder.read("starts"), starts);
  const Json recovered = job();
  for (const char* key : {"state", "done", "failed"}) EXPECT_EQ(recovered[key], ended[key]) << key;
  EXPECT_LT(recovered["ended"], restarted);
  EXPECT_GE(recovered["ended"], ended["attempts"].back()["started"]);
  EXPECT_EQ(recovered["attempts"].size(), ended["attempts"].size());
  EXPECT_THAT(scheduler.blomers({"logs", "job", "last"}).errors, HasSubstr("status 3"));
}

TEST_F(Restore, ADamagedStateStillGivesWhatItsSoundPagesHave) {
  scheduler.process().stop();
  damage(scheduler.state_dir() + "/scheduler.db");
  ASSERT_EQ(restore().status, 0);
  scheduler.start();
  EXPECT_EQ(job(), ended);
}

TEST_F(Restore, ABadBackupChangesNothing) {
  scheduler.process().stop();
  EXPECT_THAT(restore({"--check"}).output, HasSubstr("is sound, and has 1 unfinished job"));
  const std::string before = read_file(scheduler.state_dir() + "/scheduler.db", mebibytes(16));
  const auto expect_refusal = [&](const char* cause) {
    const Outcome refused = restore();
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.errors,
                testing::AllOf(HasSubstr(folder / "backup"), HasSubstr(cause), Not(HasSubstr("partial"))));
  };
  const std::string file = folder / "backup/scheduler.db";
  std::fstream(file).seekp(60) << '\1';  // the first byte of its version
  expect_refusal("newer blomers");
  damage(file);
  expect_refusal("is damaged");
  std::filesystem::remove(file);
  expect_refusal("not a whole backup");
  EXPECT_EQ(read_file(scheduler.state_dir() + "/scheduler.db", mebibytes(16)), before);
  for (const auto& entry : std::filesystem::directory_iterator(scheduler.folder().path()))
    EXPECT_THAT(entry.path().string(), Not(HasSubstr("state.")));
}

}  // namespace
}  // namespace blomers::test
