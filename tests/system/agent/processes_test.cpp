// What a real agent says of who uses the machine, and of what happened to it.
#include <gmock/gmock.h>
#include <unistd.h>

#include "core/clock.hpp"
#include "tests/system/agent/running_agent.hpp"

namespace blomers::test {
namespace {

using testing::HasSubstr;

class MachineStory : public testing::Test {
 protected:
  static Outcome report(const RunningAgent& agent, const std::vector<std::string>& options) {
    return run(joined({program_path("blomers"), "report", "--agent", agent.socket}, options));
  }

  ScratchFolder folder;
  std::string state = folder / "state";
};

TEST_F(MachineStory, AnAgentWithNoPrivilegeNamesAnotherUsersProcessNowAndLater) {
  if (::geteuid() != 0) GTEST_SKIP() << "it needs root, to be two users";
  std::filesystem::permissions(folder.path(), std::filesystem::perms::all);
  std::filesystem::create_symlink("/bin/sh", folder / "hog");
  // In a PID namespace, so that the hog leads whatever else runs. It ends when the file "stop" appears.
  const std::string script = R"("$0/hog" -c 'until [ -e "$0/stop" ]; do :; done' "$0" secret-word &
                                exec 3<"$1"; shift; exec setpriv --pdeathsig KILL --reuid nobody --regid nogroup --clear-groups /proc/self/fd/3 "$@")";
  const RunningAgent agent(
      state, {"--resources", "processes", "--set", "processes.interval=0.5s"},
      {"unshare", "--pid", "--kill-child", "--mount-proc", "sh", "-c", script, folder.path()});
  Json hog;
  ASSERT_TRUE(eventually([&] {
    const Json processes = agent.report("processes");
    if (!member(processes, "items").empty()) hog = processes["items"][0];
    return member(hog, "name") == "hog" && member(hog, "used") > 0;
  }));
  Json top;
  ASSERT_TRUE(eventually([&] {
    top = agent.call("events", {{"kind", "top"}})["events"];
    return top.dump().find("hog") != std::string::npos;
  }));
  EXPECT_EQ(hog["user"], "root");
  EXPECT_FALSE(hog.contains("write_bytes_per_second")) << "hidden is not zero";
  EXPECT_THAT(report(agent, {}).output, HasSubstr("hog"));
  EXPECT_THAT(agent.call("snapshot").dump() + top.dump(), testing::Not(HasSubstr("secret-word")));
  EXPECT_TRUE(agent.call("events")["events"].empty());

  folder.write("stop", "");
  const std::string then = format_timestamp(from_unix_seconds(top.back()["time"].get<double>() - 0.1));
  EXPECT_THAT(report(agent, {"--at", then}).output, HasSubstr("hog"));
  EXPECT_THAT(report(agent, {"--top"}).output, testing::ContainsRegex("MOST MEMORY\n.* of (root|nobody), "));
  EXPECT_THAT(report(agent, {"--at", "2d"}).errors, HasSubstr("no processes were recorded"));
}

TEST_F(MachineStory, ASettingTurnsProcessesOff) {
  const RunningAgent agent(state, {"--resources", "memory,processes"});
  ASSERT_TRUE(eventually([&] { return agent.report("processes")["status"] == "ok"; }));
  agent.set({{"processes.enabled", false}});
  EXPECT_TRUE(eventually([&] { return agent.report("processes").is_null(); }));
}

TEST_F(MachineStory, RebootsAndKillsAreEvents) {
  const auto machine = [&](const char* boot, const char* uptime, const char* kills) {
    folder.write("root/proc/sys/kernel/random/boot_id", boot);
    folder.write("root/proc/uptime", uptime);
    folder.write("root/proc/vmstat", std::string("oom_kill ") + kills);
  };
  const std::vector<std::string> options{"--root", folder / "root", "--resources",
                                         "system", "--set",         "system.interval=0.1s"};
  machine("one", "5000", "0");
  std::optional<RunningAgent> agent(std::in_place, state, options);
  const auto has_events = [&](std::size_t count) {
    return eventually([&] { return agent->call("events")["events"].size() == count; });
  };
  ASSERT_TRUE(eventually([&] { return agent->report("system")["oom_kills"] == 0; }));
  machine("one", "5001", "2");
  ASSERT_TRUE(has_events(1));
  agent->process.stop();

  machine("two", "30", "0");
  agent.emplace(state, options);
  ASSERT_TRUE(has_events(2));
  EXPECT_THAT(report(*agent, {"--events"}).output,
              testing::ContainsRegex("2 processes +oom_killed.*rebooted"));
  EXPECT_THAT(report(*agent, {"--history", "system.uptime_seconds"}).output, HasSubstr("30s"));
}

}  // namespace
}  // namespace blomers::test
