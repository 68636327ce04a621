// Real tasks that yield, freeze, move and keep to their requests.
#include <fmt/chrono.h>
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "core/json.hpp"
#include "core/text.hpp"
#include "subagents/kernel/cgroup.hpp"
#include "tests/system/dispatch/test_pool.hpp"

namespace blomers::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Its scheduling class, its disk's class, and its rank when memory runs out.
constexpr const char* show_priority =
    "chrt -p $$ | sed -n '1s/.*: //p' >seen; ionice >>seen; cat /proc/self/oom_score_adj >>seen";
/// A grandchild in a session of its own writes a line ten times a second, until "go" is there.
constexpr const char* ticking =
    "setsid -w sh -c 'while test -e job.xml -a ! -e go; do echo t >>ticks; sleep 0.1; done'";

/// A child of this process's own cgroup, in the tree of one controller.
class ScratchCgroup {
 public:
  explicit ScratchCgroup(std::string_view controller) {
    namespace kernel = subagents::kernel;
    const std::string membership = read_file("/proc/self/cgroup", mebibytes(1));
    path_ = std::filesystem::path(kernel::parse_membership(membership, controller)) /
            fmt::format("blomers-test-{}", ::getpid());
    folder_ = kernel::find_hierarchy("/", controller).folder_of(path_).value_or("");
    if (::mkdir(folder_.c_str(), 0755) != 0) folder_.clear();
  }
  ScratchCgroup(const ScratchCgroup&) = delete;
  ScratchCgroup& operator=(const ScratchCgroup&) = delete;
  ~ScratchCgroup() {
    // The launcher leaves with its supervisor.
    EXPECT_TRUE(folder_.empty() || eventually([this] {
                  return run({"find", folder_, "-depth", "-type", "d", "-delete"}).status == 0;
                }));
  }

  bool is_made() const { return !folder_.empty(); }
  const std::string& path() const { return path_; }

 private:
  std::string path_;
  std::string folder_;
};

class Owner : public testing::TestWithParam<std::string> {
 protected:
  void start_pool(const Words& scheduler_flags = {}) { pool_.emplace(GetParam(), scheduler_flags); }
  TestPool& pool() { return pool_.value(); }

  void configure(const Json& settings) {
    pool().first_agent().call("settings.set", {{"settings", settings}});
  }
  void make_desktop() {
    configure({{"owner.dedicated", false}});
    ASSERT_TRUE(eventually([&] { return !pool().scheduler().node("n1").contains("dedicated"); }));
  }
  void use_cgroup(const std::string& controller) {
    if (!cgroup_.emplace(controller).is_made()) GTEST_SKIP() << "no cgroup can be made here";
    configure({{"owner.cgroup", cgroup_->path()}});
    pool().first_agent().kill();  // so that the scheduler is seen to have the setting
    ASSERT_TRUE(pool().scheduler().node_becomes("n1", "stale"));
    pool().first_agent().start();
    ASSERT_TRUE(pool().scheduler().node_becomes("n1", "ok"));
  }

  static std::string task_on_n1(const std::string& command, const std::string& fields = "") {
    return fmt::format(
        R"(<task name="t" estimate="1s" {}><needs node="n1"/><command><![CDATA[{}]]></command></task>)",
        fields, command);
  }
  void start_ticking(const std::string& task) {
    run_.emplace(pool().dispatching({"run", pool().write_job(task)}));
    ASSERT_TRUE(eventually([&] { return member(guests()["tasks"][0], "state") == "running"; }));
    ASSERT_TRUE(pool().appears("ticks"));
  }
  Outcome as_owner(Words words) {
    words.insert(words.end(), {"--agent", pool().first_agent().socket()});
    return pool().blomers(words);
  }
  Json guests() { return pool().first_agent().call("owner.status"); }
  bool freezes() {
    if (!eventually([&] { return member(guests()["tasks"][0], "state") == "frozen"; })) return false;
    return eventually([&] {
      const std::size_t before = pool().lines("ticks").size();
      std::this_thread::sleep_for(Seconds{0.5});
      return pool().lines("ticks").size() == before;
    });
  }
  bool ticks_again() {
    return eventually(
        [&, before = pool().lines("ticks").size()] { return pool().lines("ticks").size() > before; });
  }
  int finish() {
    pool().folder().write("go", "");
    return run_.value().wait();
  }

  std::optional<ScratchCgroup> cgroup_;
  std::optional<TestPool> pool_;
  std::optional<Process> run_;
};

const auto engine_name = [](const auto& engine) { return engine.param; };

using Guests = Owner;
INSTANTIATE_TEST_SUITE_P(Real, Guests, testing::Values("local", "ssh", "ssh_shell"), engine_name);

TEST_P(Guests, YieldUnlessTheNodeIsDedicatedAndStartAsManyThreadsAsTheyHaveCores) {
  start_pool();
  const std::string threads = "; echo $OMP_NUM_THREADS,$MKL_NUM_THREADS,$GOMAXPROCS >>seen";
  ASSERT_EQ(pool().run_job(task_on_n1(show_priority + threads, R"(cores="2")")).status, 0);
  EXPECT_THAT(pool().lines("seen"),
              ElementsAre("SCHED_OTHER", testing::Ne("idle"), testing::Ne("1000"), "2,2,2"));
  make_desktop();
  std::string task =
      task_on_n1(show_priority + threads + "; cat /proc/self/autogroup >>seen || echo nice 19 >>seen");
  task.insert(task.find("<needs"), R"(<env name="OMP_NUM_THREADS" value="7"/>)");
  ASSERT_EQ(pool().run_job(task).status, 0);
  EXPECT_THAT(pool().lines("seen"), ElementsAre("SCHED_IDLE", "idle", "1000", "7,,1", HasSubstr("nice 19")));
}

TEST(LoneRun, KeepsItsPriorityAndTheUsersOwnThreadCount) {
  const UserFolder user;
  const std::string command = show_priority + std::string("; echo $OMP_NUM_THREADS,$GOMAXPROCS >>seen");
  ASSERT_EQ(run(user.command_line({"run", "-c", command}), {{"GOMAXPROCS=5"}}).status, 0);
  EXPECT_THAT(user.lines("seen"),
              ElementsAre("SCHED_OTHER", testing::Ne("idle"), testing::Ne("1000"), "1,5"));
}

using Pausing = Owner;
INSTANTIATE_TEST_SUITE_P(Real, Pausing, testing::Values("local", "ssh", "slurm"), engine_name);

TEST_P(Pausing, FreezesAWholeTaskWithTheSchedulerDownAndOutlastsTheAgent) {
  start_pool();
  start_ticking(task_on_n1(ticking));
  pool().scheduler().kill();
  const Outcome paused = as_owner({"pause"});
  EXPECT_THAT(paused.output, testing::AllOf(HasSubstr("until \"blomers resume\""), HasSubstr(" job ")));
  EXPECT_TRUE(freezes());
  pool().first_agent().kill();
  pool().first_agent().start();
  EXPECT_TRUE(freezes());
  pool().scheduler().start();
  EXPECT_TRUE(pool().scheduler().node_becomes("n1", "paused"));
  EXPECT_TRUE(eventually([&] {
    return pool().blomers({"explain", "job"}).output.find("has 1 task frozen") != std::string::npos;
  }));
  EXPECT_EQ(as_owner({"resume"}).status, 0);
  EXPECT_TRUE(ticks_again());
  EXPECT_EQ(finish(), 0);
  EXPECT_GE(pool().job()["attempts"][0].value("paused_seconds", 0.0), 1);
}

using LocalOwner = Owner;
INSTANTIATE_TEST_SUITE_P(Real, LocalOwner, testing::Values("local"), engine_name);

TEST_P(LocalOwner, APauseRunsOutAndCountsTowardNoTimeLimit) {
  start_pool();
  // The task pauses its own node, so that little of its time can pass before that. It is frozen a
  // moment after the command has returned.
  const std::string pause =
      fmt::format("{} pause 5s --agent {}; ", program_path("blomers"), pool().first_agent().socket());
  ASSERT_EQ(pool().run_job(task_on_n1(pause + "sleep 3", R"(time-limit="4.5s")")).status, 0);
  EXPECT_GT(pool().job()["attempts"][0].value("paused_seconds", 0.0), 2);
  for (const char* bad : {"0s", "2y", "soon"}) EXPECT_EQ(as_owner({"pause", bad}).status, 2) << bad;
}

TEST_P(LocalOwner, AFrozenTaskCanBeCancelledAndStillGetsItsSignal) {
  start_pool();
  start_ticking(task_on_n1(std::string("trap 'touch told; exit' TERM; ") + ticking));
  as_owner({"pause"});
  ASSERT_TRUE(freezes());
  ASSERT_EQ(pool().blomers({"cancel", "job"}).status, 0);
  EXPECT_TRUE(pool().appears("told"));
  EXPECT_EQ(run_.value().wait(), 1);
}

TEST_P(LocalOwner, OnBatteryARestartableTaskMovesAndTheNodeComesBackWhenQuiet) {
  start_pool();
  configure({{"owner.pause_on", "battery"}, {"owner.move_after", "1s"}, {"owner.quiet_time", "1s"}});
  ASSERT_EQ(pool().blomers({"nodes", "drain", "n2"}).status, 0);
  start_ticking(fmt::format(
      R"(<task name="t" restartable="true"><command>echo $BLOMERS_NODE >>nodes; {}</command></task>)",
      std::string(ticking)));
  ASSERT_EQ(pool().blomers({"nodes", "resume", "n2"}).status, 0);
  const ScratchFolder& machine = pool().first_agent().machine();
  machine.write("sys/class/power_supply/BAT0/type", "Battery\n");
  machine.write("sys/class/power_supply/BAT0/status", "Discharging\n");
  EXPECT_TRUE(eventually([&] { return pool().lines("nodes") == Words{"n1", "n2"}; }));
  EXPECT_THAT(pool().blomers({"nodes"}).output, HasSubstr("while it runs on battery"));
  machine.write("sys/class/power_supply/BAT0/status", "Charging\n");
  EXPECT_TRUE(pool().scheduler().node_becomes("n1", "ok"));
  EXPECT_EQ(finish(), 0);
  EXPECT_THAT(pool().job()["attempts"][0].value("summary", ""), HasSubstr("off a node that is paused"));
}

TEST_P(LocalOwner, HoursBindATaskThatIsRunning) {
  const ScratchFolder files;
  start_pool({"--pool", files.write("pool.xml", "<pool><node name='n1'/></pool>")});
  start_ticking(task_on_n1(ticking));
  const auto hour = [](int ahead) {
    return fmt::gmtime(std::time(nullptr) + std::time_t{3600} * ahead).tm_hour;
  };
  files.write("pool.xml",
              fmt::format("<pool><node name='n1'><owner hours='{:02}:00-{:02}:00 UTC'/></node></pool>",
                          hour(2), hour(3)));
  pool().scheduler().process().signal(SIGHUP);
  EXPECT_TRUE(freezes());
  EXPECT_THAT(as_owner({"resume"}).output, HasSubstr("outside its owner's hours until"));
  EXPECT_THAT(pool().blomers({"explain", "job"}).output, HasSubstr("outside its owner's hours"));
  pool().scheduler().kill();
  EXPECT_TRUE(freezes());
  files.write("pool.xml", "<pool><node name='n1'/></pool>");
  pool().scheduler().start();
  EXPECT_TRUE(ticks_again());
  EXPECT_EQ(finish(), 0);
}

TEST_P(LocalOwner, ACgroupFreezesCountsAndEndsAllOfATask) {
  start_pool();
  use_cgroup("unified");
  if (IsSkipped()) return;
  // It drops the tag by which tasks with no cgroup are followed.
  const std::string escape =
      fmt::format("(prlimit --locks=9: setsid flock escaped sh -c '{}' &); ", await_go);
  start_ticking(task_on_n1("grep ^0:: /proc/self/cgroup >seen; " + escape + ticking));
  EXPECT_THAT(pool().lines("seen"), ElementsAre(HasSubstr(cgroup_.value().path() + "/user-")));
  ASSERT_TRUE(eventually([&] { return pool().is_locked("escaped"); }));
  as_owner({"pause"});
  EXPECT_TRUE(freezes());
  ASSERT_EQ(pool().blomers({"cancel", "job"}).status, 0);
  ASSERT_TRUE(eventually([&] { return pool().outcomes() == Words{"stopped"}; }));
  EXPECT_FALSE(pool().is_locked("escaped"));
  EXPECT_GT(pool().job()["attempts"][0].value("cpu_seconds", 0.0), 0);
  run_.reset();
}

TEST_P(LocalOwner, ASiteMayEnforceMemoryWithACgroupAndWithout) {
  const ScratchFolder files;
  start_pool({"--config", files.write("scheduler.toml", "enforce_requests = true\n")});
  const std::string greedy = task_on_n1(
      "cat /proc/self/cgroup >seen; dd if=/dev/zero bs=60M count=1 | sleep 20", R"(memory="20MiB")");
  const std::string verdict = "ran out of memory: it asked for 20 MiB, and this site enforces requests";
  EXPECT_EQ(pool().run_job(greedy).status, 1);
  EXPECT_EQ(pool().job()["attempts"][0]["summary"], verdict);
  use_cgroup("memory");
  if (IsSkipped()) return;
  EXPECT_EQ(pool().run_job(greedy).status, 1);
  EXPECT_EQ(pool().job()["attempts"][0]["summary"], verdict);
  EXPECT_THAT(pool().folder().read("seen"), HasSubstr("/task-"));
}

TEST_P(LocalOwner, ALauncherThatIsKilledIsReplaced) {
  start_pool();
  const Outcome outcome = pool().run_job(
      R"sh(<task name="a" command="kill -9 $(pgrep -P $PPID task-launcher)"/><task name="b" after="a" command="true"/>)sh");
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
}

}  // namespace
}  // namespace blomers::test
