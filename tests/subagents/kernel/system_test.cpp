#include <fmt/core.h>
#include <utmp.h>

#include "subagents/system/source.hpp"
#include "tests/subagents/kernel/machine.hpp"

namespace blomers::subagents {
namespace {

using SystemSource = FakeProcTest<reports::System, make_system_source>;

std::string utmp_record(short type, std::string_view user) {
  utmp record{};
  record.ut_type = type;
  user.copy(record.ut_user, sizeof record.ut_user);
  return {reinterpret_cast<const char*>(&record), sizeof record};
}

TEST_F(SystemSource, LeavesOutWhatTheMachineDoesNotShow) {
  EXPECT_EQ(read().status, reports::Status::absent);
  write("proc/uptime", "1234.56 99.00\n");
  const reports::System system = sample();
  EXPECT_EQ(system.uptime, Seconds{1234});
  EXPECT_FALSE(system.oom_kills || system.recent_oom_kills || system.logins || system.rebooted);
}

TEST_F(SystemSource, TellsARebootFromARestartOfTheAgent) {
  options.boot_file = root / "boot-id";
  write("proc/uptime", "20 20\n");
  const auto restart_in = [&](std::string_view boot) {
    write("proc/sys/kernel/random/boot_id", boot);
    source.reset();
    return sample().rebooted;
  };
  EXPECT_FALSE(restart_in("one\n"));
  EXPECT_FALSE(restart_in("one\n"));
  EXPECT_TRUE(restart_in("two\n"));
  EXPECT_FALSE(sample().rebooted);
  EXPECT_FALSE(restart_in("two\n"));
}

TEST_F(SystemSource, CountsRecentKillsForTenMinutes) {
  write("proc/uptime", "9000 0\n");
  write("proc/vmstat", "pgfault 9\noom_kill 4\n");
  EXPECT_EQ(sample().recent_oom_kills, 0U);
  write("proc/vmstat", "oom_kill 6\n");
  EXPECT_EQ(sample().recent_oom_kills, 2U);
  clock.advance(Seconds{500});
  write("proc/vmstat", "oom_kill 7\n");
  EXPECT_EQ(sample().recent_oom_kills, 3U);
  clock.advance(Seconds{500});
  EXPECT_EQ(sample().recent_oom_kills, 1U);
  clock.advance(Seconds{500});
  EXPECT_EQ(sample().recent_oom_kills, 0U);
  EXPECT_EQ(sample().oom_kills, 7U);
}

TEST_F(SystemSource, CountsOnlyItsOwnKillsInAContainer) {
  write("proc/vmstat", "oom_kill 40\n");
  write("sys/fs/cgroup/memory.events", "oom 3\noom_kill 2\n");
  EXPECT_EQ(sample().oom_kills, 2U);
}

TEST_F(SystemSource, FindsLoginsInUtmpOrElseInLogindsFiles) {
  write("run/systemd/sessions/1", "USER=gdm\nCLASS=greeter\nSTATE=active\n");
  write("run/systemd/sessions/2", "USER=eve\nCLASS=user\nSTATE=online\n");
  write("run/systemd/sessions/3", "USER=bob\nCLASS=user\nSTATE=closing\n");
  EXPECT_EQ(names_of(sample().logins.value()), Names{"eve"});

  const std::string longest(32, 'x');
  write("run/utmp", utmp_record(USER_PROCESS, "ada") + utmp_record(LOGIN_PROCESS, "LOGIN") +
                        utmp_record(DEAD_PROCESS, "bob") + utmp_record(USER_PROCESS, longest) +
                        utmp_record(USER_PROCESS, "ada") + "cut");
  const std::vector<reports::Login> logins = sample().logins.value();
  EXPECT_EQ(names_of(logins), (Names{"ada", longest}));
  EXPECT_EQ(logins.at(0).sessions, 2);
}

TEST_F(SystemSource, NamesEachSensorAndLeavesOutThoseThatDoNotWork) {
  const auto chip = [&](int number, std::initializer_list<std::pair<const char*, const char*>> files) {
    for (const auto& [name, text] : files)
      write(fmt::format("sys/class/hwmon/hwmon{}/{}", number, name), std::string(text) + '\n');
  };
  chip(0, {{"name", "coretemp"},
           {"temp1_input", "61500"},
           {"temp1_label", "Package id 0"},
           {"temp1_crit", "100000"},
           {"temp2_input", "60000"},
           {"temp2_label", "Core 0"}});
  for (const int number : {1, 2}) {
    chip(number, {{"name", "nvme"}, {"temp1_input", "40000"}, {"temp1_label", "Composite"}});
    std::filesystem::create_symlink(fmt::format("../../nvme{}", 2 - number),
                                    root / fmt::format("sys/class/hwmon/hwmon{}/device", number));
  }
  chip(3, {{"device/name", "it87"},
           {"device/temp1_input", "-5000"},
           {"device/temp2_input", "-128000"},
           {"device/temp3_input", "127000"},
           {"device/temp4_input", "30000"},
           {"device/temp4_fault", "1"},
           {"device/temp5_input", "N/A"}});
  chip(4, {{"name", "amdgpu"},
           {"temp1_input", "30000"},
           {"device/power/control", "auto"},
           {"device/power/runtime_status", "suspended"}});
  const std::vector<reports::Sensor> sensors = sample().sensors;
  ASSERT_EQ(names_of(sensors),
            (Names{"coretemp/Package id 0", "it87/temp1", "nvme0/Composite", "nvme1/Composite"}));
  EXPECT_EQ(sensors[0].temperature_celsius, 61.5);
  EXPECT_EQ(sensors[0].critical_celsius, 100);
  EXPECT_EQ(sensors[1].temperature_celsius, -5);
  chip(4, {{"device/power/runtime_status", "active"}});
  EXPECT_EQ(sample().sensors.at(0).name, "amdgpu/temp1");
}

}  // namespace
}  // namespace blomers::subagents
