// Databases and jobs that are damaged or lost: nothing starts or is copied as if all were well.
#include <array>
#include <fstream>

#include "db/scheduler/schema.hpp"
#include "tests/system/trust/site.hpp"

namespace blomers::test {
namespace {

namespace fs = std::filesystem;

struct Damage {
  const char* name;
  void (*inflict)(const fs::path& database);
};

void overwrite(const fs::path& file, std::uintmax_t from, std::uintmax_t count, char byte) {
  std::fstream(file, std::ios::in | std::ios::out | std::ios::binary).seekp(static_cast<std::streamoff>(from))
      << std::string(count, byte);
}

const std::array damages{
    Damage{"Emptied", [](const fs::path& file) { fs::resize_file(file, 0); }},
    Damage{"EmptiedAndAlone",
           [](const fs::path& file) {
             fs::resize_file(file, 0);
             fs::remove(file.string() + "-created");
           }},
    Damage{"Halved", [](const fs::path& file) { fs::resize_file(file, fs::file_size(file) / 2); }},
    Damage{"Zeroed", [](const fs::path& file) { overwrite(file, 0, fs::file_size(file), '\0'); }},
    Damage{"Garbled", [](const fs::path& file) { overwrite(file, 3 * 4096L, 2 * 4096L, 'x'); }},
    Damage{"Deleted", [](const fs::path& file) { fs::remove(file); }}};

std::string bytes_of(const fs::path& file) {
  return fs::exists(file) ? read_file(file, gibibytes(1)) : "missing";
}

Outcome start_scheduler_in(const std::string& folder) {
  return run({program_path("blomers-scheduler"), "--state-dir", folder, "--listen", "127.0.0.1:0"});
}

void expect_no_backup_of(const RunningService& service) {
  const ScratchFolder backups;
  const Outcome backup = service.blomers({"backup", backups / "copy", "--state-dir", service.state_dir()});
  EXPECT_EQ(backup.status, 1) << backup.output;
  EXPECT_THAT(backup.errors, testing::AllOf(HasSubstr(service.state_dir()), HasSubstr("is damaged")));
  EXPECT_TRUE(fs::is_empty(backups.path()));
}

class DamagedDatabase : public testing::TestWithParam<Damage> {};

TEST_P(DamagedDatabase, StopsTheSchedulerAndItsBackupAndIsLeftAsItWas) {
  RunningScheduler scheduler;
  scheduler.call("jobs.submit", waiting_job("kept"));
  scheduler.process().stop();
  const fs::path file = fs::path(scheduler.state_dir()) / db::scheduler_file_name;
  GetParam().inflict(file);
  const std::string evidence = bytes_of(file);

  expect_no_backup_of(scheduler);
  const Outcome start = start_scheduler_in(scheduler.state_dir());
  EXPECT_EQ(start.status, 1);
  EXPECT_THAT(start.errors, testing::AllOf(HasSubstr("scheduler.db is damaged"), HasSubstr("put a backup")));
  EXPECT_TRUE(bytes_of(file) == evidence);
}

TEST_P(DamagedDatabase, IsSetAsideByTheAgentWhichSaysSo) {
  RunningAgent agent("n1", 1, 0, {"--set", "history.flush=0.1s"});
  const fs::path file = fs::path(agent.state_dir()) / "history.db";
  ASSERT_TRUE(eventually([&] { return agent.call("snapshot")["history"]["bytes"] > 0; }));
  agent.process().stop();
  GetParam().inflict(file);
  const std::string evidence = bytes_of(file);

  expect_no_backup_of(agent);
  agent.start();
  const std::string rest = agent.process().await_log("is set aside as ");
  EXPECT_TRUE(bytes_of(rest.substr(0, rest.find(','))) == evidence);
  ASSERT_TRUE(eventually([&] { return agent.call("snapshot")["history"]["bytes"] > 0; }));
  EXPECT_THAT(agent.blomers({"doctor", "agent", "--state-dir", agent.state_dir()}).output,
              HasSubstr("history is lost"));
}

INSTANTIATE_TEST_SUITE_P(Each, DamagedDatabase, testing::ValuesIn(damages),
                         [](const auto& each) { return each.param.name; });

TEST(LostDatabase, ItsWriteAheadLogIsKept) {
  for (const bool deleted : {false, true}) {
    RunningScheduler scheduler;
    scheduler.call("jobs.submit", waiting_job("kept"));
    const std::string file = fs::path(scheduler.state_dir()) / db::scheduler_file_name;
    fs::remove(file + "-created");  // as in a folder from before there were markers
    deleted ? static_cast<void>(fs::remove(file)) : fs::resize_file(file, 0);
    expect_no_backup_of(scheduler);
    scheduler.kill();
    const std::string log = bytes_of(file + "-wal");
    ASSERT_GT(log.size(), 4096);
    EXPECT_THAT(start_scheduler_in(scheduler.state_dir()).errors, HasSubstr("is damaged"));
    EXPECT_TRUE(bytes_of(file + "-wal") == log);
  }
}

TEST(FirstStart, CanBeKilledAtAnyWriteAndStartedAgain) {
  // The kernel kills it as a file passes the limit: the draft, the log during the migration, and so on.
  for (const char* limit : {"0", "2048", "4096", "20000", "100000"}) {
    const ScratchFolder folder;
    const Words command{program_path("blomers-scheduler"), "--state-dir", folder / "state", "--listen",
                        "127.0.0.1:0"};
    ASSERT_NE(run(Words{"prlimit", "--core=0", std::string("--fsize=") + limit} + command).status, 0);
    Process again(command);
    again.await_log("listening on ");
    EXPECT_EQ(again.stop(), 0) << limit;
  }
}

class UnreadableJob : public testing::TestWithParam<const char*> {};

TEST_P(UnreadableJob, IsSetAsideAndTheOthersGoOn) {
  RunningScheduler scheduler;
  scheduler.call("jobs.submit", {{"text", "<job name='bad'><task name='t' count='2' estimate='1h'/></job>"}});
  scheduler.call("jobs.submit", waiting_job("good"));
  const auto change_database = [&](const std::string& sql) {
    scheduler.process().stop();
    db::Database(fs::path(scheduler.state_dir()) / db::scheduler_file_name, db::scheduler_schema(),
                 db::Durability::each_commit)
        .execute(sql);
    scheduler.start();
  };
  const std::string damage = GetParam();
  change_database("CREATE TABLE saved AS SELECT definition FROM jobs WHERE id = 1;" + damage);

  EXPECT_THAT(scheduler.process().errors(),
              testing::AllOf(HasSubstr("is set aside"), HasSubstr("blomers cancel 1")));
  EXPECT_EQ(scheduler.job_state("good"), "queued");
  EXPECT_EQ(scheduler.job_state("bad"), "unreadable");
  EXPECT_THAT(scheduler.blomers({"jobs"}).output, HasSubstr("set aside"));
  EXPECT_THAT(scheduler.blomers({"explain", "bad"}).output, HasSubstr("restore a backup"));
  EXPECT_THAT(scheduler.blomers({"doctor", "scheduler"}).output, HasSubstr("job 1 cannot be read"));
  EXPECT_EQ(scheduler.blomers({"hold", "bad"}).status, 2);
  EXPECT_EQ(scheduler.blomers({"wait", "bad"}).status, 1);

  change_database(
      "UPDATE jobs SET definition = (SELECT definition FROM saved) WHERE id = 1; DELETE FROM runs; DELETE "
      "FROM attempts");
  EXPECT_EQ(scheduler.job_state("bad"), "queued");
  change_database(damage);
  EXPECT_EQ(scheduler.blomers({"cancel", "bad"}).status, 0);
  EXPECT_EQ(scheduler.job_state("bad"), "cancelled");
  EXPECT_FALSE(scheduler.call("service.info").contains("unreadable_jobs"));
}

INSTANTIATE_TEST_SUITE_P(
    Each, UnreadableJob,
    testing::Values(
        "UPDATE jobs SET definition = '{' WHERE id = 1", "UPDATE jobs SET definition = '[7]' WHERE id = 1",
        "INSERT INTO runs VALUES (1, 'other', 'failed', 'n1', 1, 0, 0, 1, 0, 1, 0)",
        "INSERT INTO runs VALUES (1, 't[2]', 'done', 'n1', 1, 0, 0, 0, 0, 1, 0)",
        "INSERT INTO runs VALUES (1, 't[0]', 'running', '', 1, 0, 0, 0, 0, 1, 0)",
        "INSERT INTO attempts (job, task, nodes, cores, given, promised_end, claimant, host, spool, local)"
        " VALUES (1, 'other', 'n1', 1, 0, 0, 'c', 'h', 's', 0)"));

}  // namespace
}  // namespace blomers::test
