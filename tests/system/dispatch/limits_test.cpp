// GPUs, limits and drains with the real programs, on a stand-in for NVML.
#include <gmock/gmock.h>

#include "core/json.hpp"
#include "core/text.hpp"
#include "tests/system/dispatch/test_pool.hpp"

namespace blomers::test {
namespace {

/// Runs a command on a machine that has the GPUs in this file.
Words with_gpus(const std::string& file, const Words& command) {
  Words words{"env", "--unset=CUDA_VISIBLE_DEVICES", "LD_LIBRARY_PATH=" BLOMERS_FAKE_NVML,
              "FAKE_NVML=" + file};
  words.insert(words.end(), command.begin(), command.end());
  return words;
}

TEST(Gpus, AMachineWithNoneRunsNoSubagentForThem) {
  RunningAgent agent("n1");
  const Json gpu = agent.call("snapshot").at("resources").at("gpu");
  if (gpu.contains("health")) GTEST_SKIP() << "NVML is installed here";
  EXPECT_EQ(gpu.at("status"), "absent");
  const std::string threads =
      run({"sh", "-c", "cat /proc/" + std::to_string(agent.process().id()) + "/task/*/comm"}).output;
  EXPECT_THAT(split(threads),
              testing::AllOf(testing::Contains("cpu"), testing::Not(testing::Contains("gpu"))));
}

TEST(Gpus, ALoneRunTakesTheFreeOnesAndItsTasksAreNotTakenForOthers) {
  const UserFolder user;
  const std::string gpus = user.folder().write("nvml", "gpu total=1024 compute=1\ngpu total=1024");
  const std::string job = user.write_job(
      "<task name='t' gpus='1'><command>echo $CUDA_VISIBLE_DEVICES >given; echo gpu compute=$$,1 >nvml; " +
      program_path("blomers-agent") + " --once --json --resources gpu >seen</command></task>");
  const Outcome outcome = run(with_gpus(gpus, user.command_line({"run", job})));
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(user.lines("given"), testing::ElementsAre("1"));
  const Json seen = parse_json(user.folder().read("seen")).at("resources").at("gpu").at("items").at(0);
  EXPECT_EQ(seen.at("task_processes"), 1);
  EXPECT_EQ(seen.at("other_processes"), 1);
}

TEST(Gpus, APoolHandsOutThoseItMeasuresAndShowsWhatIsHeld) {
  const UserFolder user;
  const std::string gpus = user.folder().write(
      "nvml", "gpu name=A total=1024\ngpu name=B total=1024 use=95\ngpu name=C total=1024");
  const FakeMachine machine(4, gibibytes(16));
  Process agent(with_gpus(gpus, {program_path("blomers-agent"), "--listen", "127.0.0.1:0", "--name", "n1",
                                 "--root", machine.root(), "--state-dir", user.folder() / "agent"}));
  RunningScheduler scheduler({"--agent", agent.await_log("listening on "), "--threads", "1"});
  ASSERT_TRUE(eventually([&] { return member(member(scheduler.node("n1"), "offered"), "gpus") == 2; }));
  const std::string job = user.write_job(
      std::string("<task name='t' count='2' gpus='1'><command>echo $CUDA_VISIBLE_DEVICES >>given; ") +
      await_go + "</command></task>");
  Process running(user.command_line({"--server", scheduler.socket(), "run", job, "--engine", "local"}));
  ASSERT_TRUE(eventually([&] { return user.lines("given").size() == 2; })) << running.errors();
  EXPECT_THAT(user.lines("given"), testing::UnorderedElementsAre("0", "2"));
  EXPECT_THAT(scheduler.blomers({"nodes"}).output, testing::ContainsRegex("2 / 4 .* 0 / 3 +2 cores, 2 GPUs"));
  EXPECT_THAT(scheduler.blomers({"nodes", "--gpus"}).output,
              testing::ContainsRegex("held +A.*busy +B +95%.*held +C"));
  user.folder().write("go", "");
  EXPECT_EQ(running.wait(), 0);
}

TEST(Gpus, SlurmIsAskedForThemAndItsChoiceCounts) {
  const ScratchFolder files;
  const TestPool pool(
      "slurm",
      {"--pool", files.write("pool.xml", "<pool><node name='n1'><gpu id='7'/><gpu id='8'/></node></pool>")});
  const Outcome outcome = pool.run_job(R"xml(
    <task name="t" count="2" gpus="1" estimate="1s" time-limit="50s"><command>
      echo $CUDA_VISIBLE_DEVICES >>given; until test $(wc -l &lt;given) = 2; do sleep 0.1; done
    </command></task>)xml");
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(pool.lines("given"), testing::UnorderedElementsAre("0", "1"));
}

TEST(FairLimits, ComeFromTheSettingsAndADrainOutlivesARestart) {
  const ScratchFolder files;
  files.write("pool.xml", "<pool><quota user='*' cores='2' queued='50'/></pool>");
  const RunningAgent agent("n1");
  RunningScheduler scheduler(
      {"--agent", agent.address(), "--config",
       files.write("scheduler.toml", "pool = 'pool.xml'\n[limits.admin]\npriority = 5\n")});
  ASSERT_TRUE(scheduler.node_becomes("n1", "ok"));
  const auto submit = [&](const std::string& fields, const std::string& count) {
    return scheduler.blomers({"submit", files.write("job.xml", "<job name='j' " + fields +
                                                                   "><task name='t' estimate='1h' count='" +
                                                                   count + "'/></job>")});
  };
  EXPECT_THAT(submit("priority='6'", "1").errors, testing::HasSubstr("allows the role admin at most 5"));
  EXPECT_THAT(submit("", "51").errors, testing::HasSubstr("allows 50 tasks in the queue"));
  EXPECT_EQ(scheduler.blomers({"nodes", "drain", "n1", "--from", "+2h", "--until", "+1h"}).status, 2);
  ASSERT_EQ(
      scheduler.blomers({"nodes", "drain", "n1", "--from", "+90m", "--for", "2h", "--reason", "new disks"})
          .status,
      0);
  EXPECT_THAT(submit("", "4").errors,
              testing::HasSubstr("warning: the task \"t\" of the job \"j\" has no command"));

  scheduler.kill();
  scheduler.start();
  ASSERT_TRUE(scheduler.node_becomes("n1", "ok"));
  EXPECT_THAT(scheduler.blomers({"nodes"}).output,
              testing::ContainsRegex("drained from .* until .*: new disks"));
  EXPECT_THAT(scheduler.blomers({"explain", "j"}).output,
              testing::AllOf(testing::HasSubstr("(new disks)"), testing::HasSubstr("the quota of the user")));
  ASSERT_EQ(scheduler.blomers({"nodes", "drain", "n1", "--for", "2s"}).status, 0);
  EXPECT_TRUE(eventually([&] { return scheduler.node("n1").at("drains").size() == 1; }));
  ASSERT_EQ(scheduler.blomers({"nodes", "resume", "n1"}).status, 0);
  EXPECT_FALSE(scheduler.node("n1").contains("drains"));
}

}  // namespace
}  // namespace blomers::test
