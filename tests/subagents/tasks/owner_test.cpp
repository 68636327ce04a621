// The rule that pauses a node, and the signs of use that it goes by.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utmp.h>

#include "subagents/tasks/machine_use.hpp"
#include "tests/support/folder.hpp"
#include "wire/net/identity.hpp"

namespace blomers::agent {
namespace {

using namespace std::chrono_literals;
using enum reports::Pause::Cause;

class AutomaticPause : public testing::Test {
 protected:
  std::optional<reports::Pause::Cause> cause_after(Seconds span) {
    const std::optional<reports::Pause> pause = rule_.pause(settings_, now_ += span);
    return pause ? std::optional(pause->cause) : std::nullopt;
  }
  void see_memory(int available, int guests) {
    rule_.note_memory({gibibytes(100), gibibytes(available), gibibytes(guests)}, settings_.least_memory,
                      now_);
  }

  OwnerSettings settings_{.pause_on = {desktop, memory}};
  PauseRule rule_;
  Timestamp now_ = from_unix_seconds(1'800'000'000);
};

TEST_F(AutomaticPause, LastsUntilTheMachineHasBeenQuiet) {
  rule_.note({battery, "", now_});
  EXPECT_FALSE(cause_after(0s)) << "the owner did not ask for that";
  rule_.note({desktop, "ada", now_});
  const Timestamp begun = now_;
  EXPECT_EQ(cause_after(0s), desktop);
  EXPECT_EQ(cause_after(4min), desktop);
  rule_.note({desktop, "ada", now_});
  EXPECT_EQ(cause_after(4min), desktop);
  EXPECT_EQ(rule_.vacate_time(settings_), begun + 10min);
  EXPECT_FALSE(cause_after(1min));
  EXPECT_FALSE(rule_.vacate_time(settings_));
}

TEST_F(AutomaticPause, IsOverriddenByResumeUntilTheOwnerHasLeft) {
  rule_.note({desktop, "ada", now_});
  rule_.resume();
  rule_.note({desktop, "ada", now_});
  EXPECT_FALSE(cause_after(1min));
  EXPECT_FALSE(cause_after(5min));
  rule_.note({desktop, "ada", now_});
  EXPECT_EQ(cause_after(1s), desktop);
}

TEST_F(AutomaticPause, GivesWayToARequestAndOutlastsIt) {
  rule_.request({request, "ada", now_, now_ + 1min});
  rule_.note({desktop, "ada", now_});
  EXPECT_EQ(cause_after(59s), request);
  EXPECT_EQ(cause_after(1s), desktop);
}

TEST_F(AutomaticPause, ForMemoryMovesTasksAtOnceAndLastsWhileTheOwnerFillsIt) {
  for (int minute = 0; minute < 30; ++minute) {
    see_memory(5, 1);
    ASSERT_EQ(cause_after(1min), memory);
    EXPECT_LE(rule_.vacate_time(settings_), now_);
  }
  see_memory(50, 1);
  EXPECT_FALSE(cause_after(5min));
}

TEST_F(AutomaticPause, ForMemoryDoesNotHoldTasksThatFillItThemselvesForEver) {
  see_memory(8, 80);
  EXPECT_EQ(cause_after(4min), memory);
  see_memory(8, 80);
  EXPECT_FALSE(cause_after(1min));
  see_memory(6, 82);
  EXPECT_EQ(cause_after(1s), memory);
}

class SignsOfUse : public testing::Test {
 protected:
  void log_in(const std::string& user, const std::string& line, short type = USER_PROCESS) {
    utmp record{.ut_type = type};
    user.copy(record.ut_user, sizeof record.ut_user);
    line.copy(record.ut_line, sizeof record.ut_line);
    root_.write("run/utmp", records_.append(reinterpret_cast<const char*>(&record), sizeof record));
  }
  void type_at(const std::string& device, time_t time) const {
    const std::array<timespec, 2> times{{{time}, {time}}};
    ASSERT_EQ(::utimensat(AT_FDCWD, root_.write(device, "").c_str(), times.data(), 0), 0);
  }

  test::ScratchFolder root_;
  std::string records_;
  MachineUse use_{root_.path()};
};

TEST_F(SignsOfUse, WithNoLogindAConsoleOrADisplayIsASeatAndARemoteLoginIsNot) {
  log_in("ada", "tty2");
  log_in("bob", ":0");
  log_in("cy", "pts/3");
  log_in("dee", "ttyS0");
  log_in("eve", "tty3", DEAD_PROCESS);
  EXPECT_FALSE(use_.has_logind());
  for (const char* user : {"ada", "bob"}) EXPECT_TRUE(use_.is_seated(user)) << user;
  for (const char* user : {"cy", "dee", "eve", ""}) EXPECT_FALSE(use_.is_seated(user)) << user;
}

TEST_F(SignsOfUse, TheLatestKeystrokeOfAUserWhoCounts) {
  type_at("dev/tty2", 2000);
  type_at("dev/pts/0", 3000);
  type_at("dev/pts/ptmx", 4000);
  const Activity latest = use_.terminal([](const std::string&) { return true; }).value();
  EXPECT_EQ(latest.time, from_unix_seconds(3000));
  EXPECT_EQ(latest.user, wire::user_name(::geteuid()));
  EXPECT_FALSE(use_.terminal([](const std::string&) { return false; }));
}

TEST_F(SignsOfUse, OnlyTheMachinesOwnBatteryCounts) {
  const std::string supplies = "sys/class/power_supply/";
  for (const std::string name : {"mouse", "BAT0"}) root_.write(supplies + name + "/type", "Battery\n");
  root_.write(supplies + "mouse/scope", "Device\n");
  root_.write(supplies + "mouse/status", "Discharging\n");
  root_.write(supplies + "BAT0/status", "Not charging\n");
  EXPECT_FALSE(use_.is_on_battery());
  root_.write(supplies + "BAT0/status", "Discharging\n");
  EXPECT_TRUE(use_.is_on_battery());
}

TEST_F(SignsOfUse, LoadIsOfOurProcessorsAndTellsNicedWorkApart) {
  const std::vector<reports::Processor> ours{{0}, {1}};
  root_.write("proc/stat", "cpu  9 9 9 9\ncpu0 0 0 0 100\ncpu1 0 0 0 100\ncpu2 0 0 0 100\nintr 5\n");
  EXPECT_EQ(use_.load(ours), reports::LatestLoad{});
  root_.write("proc/stat", "cpu  9 9 9 9\ncpu0 40 0 10 150\ncpu1 0 100 0 100\ncpu2 100 0 0 100\nintr 5\n");
  EXPECT_EQ(use_.load(ours), (reports::LatestLoad{0.75, 0.25}));
}

}  // namespace
}  // namespace blomers::agent
