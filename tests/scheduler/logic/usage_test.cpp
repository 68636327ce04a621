#include "scheduler/usage/usage_report.hpp"
#include "tests/scheduler/logic/running_tasks.hpp"

namespace blomers::service {
namespace {

class UsageTotals : public RunningTasks {
 protected:
  UsageTotals() { start_accounting(); }

  void start_accounting() {
    accounting_.emplace(time_, parts_->database, jobs(), planning(), parts_->pool, execution());
  }

  Json usage(const Json& params = Json::object(), const wire::Caller& caller = {"root", wire::Role::admin}) {
    time_.run_for(0.1s);
    return usage_report(*accounting_, caller, params, time_.utc());
  }

  /// Runs one task of a new job, which uses a core half of the time and 100 MiB.
  void run_one(const std::string& user, const std::string& fields, Seconds time, int exit = 0) {
    submit_command("job" + std::to_string(attached_.size()), fields, "", user);
    Attached& dispatcher = attach({.user = user});
    const orders::Order order = next_order(dispatcher);
    const Timestamp started = time_.utc();
    report(order, {.started = started}, user);
    time_.run_for(time);
    report(order, {Outcome::exited, started, time, time / 2, mebibytes(100), exit}, user);
    execution().detach(dispatcher.session);
  }

  std::optional<Accounting> accounting_;
};

TEST_F(UsageTotals, SayWhatWasAskedAndUsedAndOutliveTheJobs) {
  report_node("n1", 4);
  run_one("ann", "cores='2'", 100s);
  run_one("ann", "", 50s, 1);
  run_one("bob", "", 10s);
  jobs().prune(time_.utc() + 1h);
  time_.run_for(1s);
  EXPECT_THAT(jobs().journal().finished("", 10), IsEmpty());
  accounting_.reset();
  crash_and_restart();
  start_accounting();
  const Json report = usage();
  EXPECT_EQ(report.at("rows").at(0),
            parse_json(R"({"user": "ann", "attempts": 2, "failed": 1, "run_seconds": 150,
      "core_seconds": 250, "gpu_seconds": 0, "cpu_seconds": 75, "cpu_share": 0.3, "asked_memory_bytes": 0,
      "peak_memory_bytes": 104857600})"));
  EXPECT_EQ(report.at("total").at("core_seconds"), 260);
}

TEST_F(UsageTotals, AreShownOnlyToTheirUserAndToAdministrators) {
  run_one("ann", "", 5s);
  run_one("bob", "", 7s);
  const wire::Caller bob{"bob", wire::Role::submitter};
  EXPECT_EQ(usage({{"by", {"node"}}}, bob).at("total").at("core_seconds"), 7);
  EXPECT_THROW(usage({{"user", "ann"}}, bob), wire::RpcError);
  EXPECT_THROW(usage(Json::object(), {"", wire::Role::reader}), wire::RpcError);
  EXPECT_EQ(usage({{"user", "ann"}}).at("total").at("core_seconds"), 5);
  EXPECT_THROW(usage({{"by", {"dya"}}}), InputError);
  EXPECT_THROW(usage({{"by", Json::array({"day", "week"})}}), InputError);
}

TEST_F(UsageTotals, CountAReservationInEachHourWhileItRunsAndOnceWhenItIsCancelled) {
  const queue::JobId id = submit(reservation("hold", "10h"));
  time_.run_for(150min);
  const Json by_hour{{"by", {"hour"}}};
  EXPECT_NEAR(usage().at("total").at("core_seconds").get<double>(), 9000, 1);
  EXPECT_EQ(request(&PersistentQueue::cancel, id), "");
  time_.run_for(1h);
  const Json report = usage(by_hour);
  EXPECT_EQ(report.at("rows").at(1).at("core_seconds"), 3600);
  EXPECT_NEAR(report.at("total").at("core_seconds").get<double>(), 9000, 1);
  EXPECT_EQ(report.at("total").at("attempts"), 1);
  EXPECT_FALSE(report.at("total").contains("cpu_seconds"));

  time_.step_utc(std::chrono::days{40});
  accounting_->compact();
  const Json merged = usage({{"by", {"hour"}}, {"since", 0}});
  EXPECT_LT(merged.at("rows").size(), report.at("rows").size());
  EXPECT_EQ(merged.at("total"), report.at("total"));
}

TEST_F(UsageTotals, HaveEnergyOnlyWhereItIsMeasured) {
  run_one("ann", "", 100s);
  EXPECT_FALSE(usage().at("total").contains("energy_joules"));
  parts_->pool.registry().apply_report("n1:7470", "n1", "cpu",
                                       {{"status", "ok"}, {"count", 8}, {"used", 0.5}, {"power_watts", 80}},
                                       time_.utc());
  run_one("ann", "", 100s);
  // 50 s of processor time, at 20 W for each of the 4 busy cores.
  EXPECT_NEAR(usage().at("total").at("energy_joules").get<double>(), 1000, 1);
  EXPECT_NEAR(usage().at("total").at("energy_coverage").get<double>(), 0.5, 0.01);
}

TEST_F(UsageTotals, DoNotBelieveARunThatIsLongerThanItsAttempt) {
  submit_command("a");
  report(next_order(attach()), {.outcome = Outcome::exited, .real = Seconds{1e15}, .exit = 0});
  EXPECT_LT(usage().at("total").at("run_seconds"), 100);
}

TEST(UsageMigration, CountsTheAttemptsThatAnOlderSchedulerKept) {
  const test::ScratchFolder folder;
  db::Schema released = db::scheduler_schema();
  released.migrations = released.migrations.first(6);
  db::Database(folder / "scheduler.db", released, db::Durability::checkpoints).execute(R"sql(
    INSERT INTO jobs (id, name, user, priority, tasks, submitted, definition) VALUES (1, 'j', 'ann', 0, 3, 1e9, '');
    INSERT INTO attempts VALUES
      (1, 1, 'a', 'n1', 2, 1e9, 1e9, '', '', '', 0, '{"outcome":"exited","exit":0,"real_seconds":10,"cpu_seconds":4}'),
      (2, 1, 'b', 'n1', 1, 1e9, 1e9, '', '', '', 0, '{"outcome":"time_limit","real_seconds":5}'),
      (3, 1, 'c', 'n1', 1, 1e9, 1e9, '', '', '', 0, 'damaged'),
      (4, 1, 'c', 'n1', 1, 1e9, 1e9, '', '', '', 0, NULL);
  )sql");
  db::Database database(folder / "scheduler.db", db::scheduler_schema(), db::Durability::checkpoints);
  const std::vector<db::UsageRow> rows =
      db::UsageStore(database).sums({.until = from_unix_seconds(2e9), .by_node = true});
  ASSERT_EQ(rows.size(), 1);
  EXPECT_EQ(rows[0].node, "n1");
  const db::Usage& usage = rows[0].usage;
  EXPECT_THAT(
      (std::array{usage.attempts, usage.failed, usage.core_seconds, usage.cpu_seconds, usage.cpu_measured}),
      ElementsAre(2, 1, 25, 4, 20));
}

}  // namespace
}  // namespace blomers::service
