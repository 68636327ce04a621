// The Slurm engine on a cluster that is set up as a site would. Cases share a Slurm, since it is slow to
// start.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

#include "core/json.hpp"
#include "core/text.hpp"
#include "tests/system/dispatch/test_pool.hpp"

namespace blomers::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;
using testing::UnorderedElementsAre;

/// Like many programs, it tidies up and exits with 0 when it is told to end. A second try ends at once.
constexpr const char* polite_command =
    "test $BLOMERS_TRY = 1 || exit 0; trap 'exit 0' TERM; echo $SLURM_JOB_ID >$BLOMERS_JOB; sleep 300 &amp; "
    "wait";

class Slurm : public testing::Test {
 protected:
  /// Runs shell text among Slurm's commands.
  std::string slurm(const std::string& script) const {
    const Outcome outcome = run({pool_.engine_folder() / "enter", "sh", "-ec", script});
    EXPECT_EQ(outcome.status, 0) << script << ": " << outcome.errors;
    return std::string(trim(outcome.output));
  }

  /// Only root can submit as someone else.
  std::string submit_as_another_user(const std::string& options) const {
    return slurm(fmt::format("sbatch --parsable --chdir=/ --output=/dev/null {} {} --wrap 'sleep 300'",
                             ::geteuid() == 0 ? "--uid=65534 --gid=65534" : "", options));
  }

  /// Puts shell text in the place of a command. In it, `real` is that command.
  void wrap(const std::string& command, const std::string& script) const {
    const std::string path = pool_.engine_folder().write(
        "bin/" + command,
        fmt::format("#!/bin/sh\nreal() {{ PATH=${{PATH#*:}} {} \"$@\"; }}\n{}\n", command, script));
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  }

  /// `blomers run` for a job of one task.
  Words running(const std::string& name, const std::string& node, const std::string& fields,
                const std::string& command, Words options = {}) const {
    pool_.folder().write(
        name + ".xml",
        fmt::format(
            R"(<job name="{}"><task name="t" {}><needs node="{}"/><command>{}</command></task></job>)", name,
            fields, node, command));
    options.insert(options.begin(), {"run", name + ".xml"});
    return pool_.dispatching(options);
  }

  /// The ID of the Slurm job in which `polite_command` runs.
  std::string await_start(const std::string& name) const {
    EXPECT_TRUE(eventually([&] { return !pool_.lines(name).empty(); }));
    return pool_.lines(name).at(0);
  }

  std::string first_outcome(const std::string& name) const {
    EXPECT_TRUE(eventually([&] { return pool_.outcomes(name).at(0) != "running"; }));
    return pool_.outcomes(name).at(0);
  }

  TestPool pool_{"slurm"};
};

TEST_F(Slurm, AsksForWhatTheSiteAllows) {
  // These end only if all four run at once, and so if none takes all of its node's memory.
  const Outcome outcome = pool_.run_job(R"xml(
    <task name="t" count="4" estimate="1s" time-limit="50s"><command>
      echo $SLURMD_NODENAME $SLURM_JOB_PARTITION >>seen; until test $(wc -l &lt;seen) = 4; do sleep 0.1; done
    </command></task>)xml");
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(pool_.lines("seen"), UnorderedElementsAre("n1 batch", "n1 batch", "n2 lab", "n2 lab"));

  const std::string show = "squeue --all --noheader --jobs $SLURM_JOB_ID --format '%P %l %m %a %k'";
  Process limited(running("limited", "n1", R"(time-limit="5h" grace="1m" memory="1GiB")", show));
  Process endless(running("endless", "n2", R"(time-limit="9h" memory="1GiB")", show));
  Process chosen(running("chosen", "n1", "", show,
                         {"--slurm-partition", "lab,long", "--slurm-account", "physics", "--slurm-qos",
                          "normal", "--slurm-option", "--comment=a b", "--slurm-option=--time=7"}),
                 {{"SBATCH_MEM_PER_NODE=50", "SBATCH_WAIT=1"}});
  Process inherited(running("inherited", "n2", "", show + " --partition urgent"),
                    {{"SBATCH_PARTITION=urgent", "SBATCH_ACCOUNT=maths", "SQUEUE_PARTITION=batch"}});
  for (Process* each : {&limited, &endless, &chosen, &inherited})
    EXPECT_EQ(each->wait(), 0) << each->errors();
  EXPECT_EQ(limited.output(), "long 5:02:00 1G (null) (null)\n");
  EXPECT_EQ(endless.output(), "lab 2:00:00 1G (null) (null)\n");
  EXPECT_EQ(chosen.output(), "long 7:00 50M physics a b\n");
  EXPECT_EQ(inherited.output(), "urgent 10:00 7782M maths (null)\n");
}

TEST_F(Slurm, WaitsForANodeThatIsBusyOrReserved) {
  const std::string other = submit_as_another_user("--nodelist=n1 --exclusive");
  slurm(
      "scontrol create reservation reservationname=work nodes=n2 users=nobody flags=maint "
      "starttime=now+90minutes duration=60");
  Process busy(running("busy", "n1", "", "echo ran"));
  Process reserved(running("reserved", "n2", R"(time-limit="100m")", "echo ran"));
  Process cancelled(running("cancelled", "n1", "", "echo ran"));
  Process closed(running("closed", "n2", R"(time-limit="1m")", "echo ran", {"--slurm-partition=closed"}));
  closed.await_log("it waits in Slurm's queue: PartitionDown");
  slurm("scontrol update partitionname=closed state=up");
  EXPECT_EQ(closed.wait(), 0) << closed.errors();
  busy.await_log("it waits in Slurm's queue");
  cancelled.await_log("it waits in Slurm's queue");
  EXPECT_THAT(reserved.await_log("it waits in Slurm's queue: ReqNodeNotAvail"), HasSubstr("maintenance"));
  // With its partition's two hours it would wait too, but its estimate lets Slurm backfill it.
  EXPECT_EQ(run(running("short", "n2", R"(estimate="1m")", "echo ran")).output, "ran\n");
  EXPECT_FALSE(pool_.job("busy")["attempts"][0].contains("started"));
  EXPECT_THAT(pool_.blomers({"logs", "--list", "busy"}).output, HasSubstr("waits in Slurm's queue"));

  ASSERT_EQ(pool_.blomers({"cancel", "cancelled"}).status, 0);
  EXPECT_EQ(cancelled.wait(), 1);
  slurm("scontrol delete reservation=work; scancel " + other);
  for (Process* each : {&busy, &reserved}) EXPECT_EQ(each->wait(), 0) << each->errors();
  EXPECT_THAT(pool_.outcomes("busy"), ElementsAre("exited"));
  EXPECT_THAT(pool_.outcomes("reserved"), ElementsAre("exited"));
  EXPECT_EQ(cancelled.output(), "");
  EXPECT_EQ(slurm("squeue --all --noheader --states=PENDING"), "");
}

TEST_F(Slurm, TakesWorkOffANodeThatIsDrained) {
  submit_as_another_user("--nodelist=n1 --exclusive");
  ASSERT_TRUE(eventually([&] { return !slurm("squeue --all --noheader --states=RUNNING").empty(); }));
  const std::string task =
      R"(<task name="t"><prefers node="n1"/><command>echo $SLURMD_NODENAME</command></task>)";
  Process pending(pool_.dispatching({"run", pool_.write_job(task, R"(name="pending")")}));
  pending.await_log("it waits in Slurm's queue");
  slurm("scontrol update nodename=n1 state=drain reason='bad disk'");
  const Outcome later = pool_.run_job(task);
  EXPECT_EQ(pending.wait(), 0) << pending.errors();
  EXPECT_EQ(pending.output() + later.output, "n2\nn2\n");
  EXPECT_THAT(later.errors, HasSubstr("n1 is draining (bad disk)"));
  for (const char* name : {"pending", "job"})
    EXPECT_THAT(pool_.outcomes(name), ElementsAre("unreachable", "exited"));
}

TEST_F(Slurm, SaysWhyAJobCanNeverStart) {
  for (const auto& [options, cause] : std::vector<std::pair<Words, std::string>>{
           {{"--slurm-partition=batch", "--slurm-option=--time=31"},
            "never start it in the partition batch, with a time limit of 31:00: PartitionTimeLimit"},
           {{"--slurm-partition=bacth"}, "Slurm has no partition \"bacth\""},
           {{"--slurm-option=--mem=99G"}, "Memory specification can not be satisfied"},
           {{"--slurm-option=--colour"}, "unrecognized option '--colour'"},
           {{"--slurm-option=--job-name=x"}, "\"--job-name\" cannot be given"}}) {
    const Outcome outcome = run(running("never", "n1", "", "echo ran", options));
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.errors, HasSubstr(cause));
    EXPECT_EQ(outcome.output, "");
  }
  EXPECT_TRUE(eventually([&] { return slurm("squeue --all --noheader").empty(); }));
  EXPECT_THAT(pool_.blomers({"run", "never.xml", "--slurm-account=x"}).errors,
              HasSubstr("need --engine slurm"));
}

TEST_F(Slurm, RunsATaskOnceWhateverSbatchSays) {
  const std::string timeout = "echo 'sbatch: error: Socket timed out on send/recv operation' >&2; exit 1";
  const std::string fields = R"(retries="1" backoff="0s")";
  const std::string command = "echo $BLOMERS_JOB >>starts";
  const std::string folder = pool_.folder().path();
  wrap("sbatch", "real \"$@\"; " + timeout);
  EXPECT_EQ(run(running("submitted", "n1", fields, command)).status, 0);
  EXPECT_THAT(pool_.outcomes("submitted"), ElementsAre("exited"));

  // The controller gets to the first request only after the task has run.
  wrap("sbatch",
       fmt::format("cd {}; if test -e held; then real \"$@\"; exit; fi; cat >held; {}", folder, timeout));
  EXPECT_EQ(run(running("late", "n1", "", command)).status, 0);
  wrap("sbatch", "real \"$@\"");
  slurm(fmt::format("sbatch --wait --output=/dev/null {}/held", folder));
  EXPECT_THAT(pool_.outcomes("late"), ElementsAre("stopped", "exited"));
  EXPECT_THAT(pool_.lines("starts"), ElementsAre("submitted", "late"));
}

TEST_F(Slurm, ReadsARecordSeldomAndNeverSubmitsAgain) {
  wrap("sbatch", fmt::format("echo >>{} x; real \"$@\"", pool_.folder() / "submissions"));
  ASSERT_EQ(::mkfifo((pool_.folder() / "end").c_str(), 0600), 0);
  Process runner(running("job", "n1", "", "echo $SLURM_JOB_ID >job; cat end"));
  await_start("job");
  const std::string folder(
      trim(run({"find", pool_.node_spool(), "-name", "records", "-printf", "%h"}).output));
  const FileDescriptor watch(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  // The kernel merges an event with the one before if they are alike, so each open comes with its close.
  ASSERT_GE(::inotify_add_watch(watch.get(), folder.c_str(), IN_OPEN | IN_CLOSE), 0);
  const Instant begun = system_clock().monotonic();
  std::this_thread::sleep_for(Seconds{3});
  std::array<char, 1 << 16> events{};
  constexpr double bytes_for_each_open = 2 * (sizeof(inotify_event) + 16);
  const double opens =
      static_cast<double>(::read(watch.get(), events.data(), events.size())) / bytes_for_each_open;
  EXPECT_GT(opens, 0);
  EXPECT_LT(opens / (system_clock().monotonic() - begun).count(), 5);

  // With neither a record nor a job to be found, it looks as if it had never been submitted.
  wrap("squeue", "true");
  std::filesystem::remove_all(folder);
  runner.await_log("has an unknown outcome");
  // The node's agent still sees the task, and so its true end is learned.
  EXPECT_THAT(pool_.outcomes(), ElementsAre("running"));
  pool_.folder().write("end", "");
  EXPECT_EQ(runner.wait(), 0) << runner.errors();
  EXPECT_THAT(pool_.outcomes(), ElementsAre("exited"));
  EXPECT_THAT(pool_.lines("submissions"), SizeIs(1));
}

TEST_F(Slurm, NeverCallsAJobThatItEndedASuccess) {
  Process cancelled(running("cancelled", "n1", "", polite_command));
  Process failed(running("failed", "n1", "", polite_command));
  Process preempted(running("preempted", "n2", "", polite_command));
  slurm("scancel " + await_start("cancelled"));
  await_start("preempted");
  const std::string urgent = submit_as_another_user("--nodelist=n2 --partition=urgent --exclusive");
  EXPECT_THAT(cancelled.await_log("its Slurm job"), HasSubstr("was cancelled"));
  EXPECT_THAT(preempted.await_log("its Slurm job"), HasSubstr("was pre-empted"));
  await_start("failed");
  slurm("scontrol update nodename=n1 state=down reason=test; scancel " + urgent);
  EXPECT_THAT(failed.await_log("its Slurm job"), HasSubstr("a node failed"));
  EXPECT_EQ(first_outcome("cancelled"), "error");
  EXPECT_EQ(first_outcome("preempted"), "lost");
  EXPECT_EQ(first_outcome("failed"), "lost");

  // Slurm finds this only with cgroups, which a test cannot count on. It says so after the job's script has
  // ended.
  wrap("squeue", "real \"$@\" | sed s/COMPLETED/OUT_OF_MEMORY/");
  EXPECT_EQ(run(running("hungry", "n2", "", "true")).status, 1);
  EXPECT_THAT(pool_.outcomes("hungry"), ElementsAre("memory_limit"));
}

TEST_F(Slurm, KnowsThePartitionsTimeLimitEvenWithNoDispatcherThere) {
  constexpr Seconds longest{180};  // the limit is a minute, and Slurm looks every 30 s
  slurm("scontrol update partitionname=lab maxtime=1");
  Process watched(running("watched", "n1", "", polite_command, {"--slurm-partition=debug"}));
  Process alone(running("alone", "n2", "", polite_command, {"--slurm-partition=lab"}));
  Words shell = running("shell", "n2", "", polite_command, {"--slurm-partition=lab"});
  std::ranges::replace(shell, std::string("BLOMERS_PROGRAM="), std::string("BLOMERS_PROGRAM=false"));
  Process shell_alone(shell);
  for (const char* name : {"alone", "shell"}) await_start(name);
  for (Process* each : {&alone, &shell_alone}) each->signal(SIGKILL);

  EXPECT_EQ(watched.wait(longest), 1);
  EXPECT_THAT(watched.errors(), HasSubstr("reached its limit of 1:00 in the partition debug"));
  ASSERT_TRUE(eventually([&] { return slurm("sleep 1; squeue --all --noheader").empty(); }, longest));
  wrap("squeue", "true");  // as when Slurm has forgotten them
  const Process dispatcher(pool_.dispatching({"dispatch"}));
  for (const char* name : {"watched", "alone", "shell"}) EXPECT_EQ(first_outcome(name), "time_limit") << name;
}

}  // namespace
}  // namespace blomers::test
