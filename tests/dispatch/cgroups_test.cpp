// Cgroups of version 2 with their controllers, on made-up trees, and what the doctor says of a machine.
#include "dispatch/supervisor/tasks/cgroups.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include "cli/doctor/owner.hpp"
#include "core/json.hpp"
#include "tests/support/folder.hpp"

namespace blomers::dispatch {
namespace {

using testing::HasSubstr;
using testing::Not;

class UnifiedTree : public testing::Test {
 protected:
  UnifiedTree() {
    root_.write("proc/self/mountinfo", "30 1 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n");
    root_.write("sys/fs/cgroup/cgroup.subtree_control", "cpu memory pids\n");
  }

  void start_slice() const {
    root_.write(slice_ + "cgroup.procs", "");
    root_.write(slice_ + "cpu.weight", "100\n");
    root_.write(slice_ + "cpu.idle", "1\n");
    root_.write("run/dbus/system_bus_socket", "");
  }
  NodeCgroup node() const { return NodeCgroup("/blomers.slice", root_.path()); }
  std::string diagnosis(bool dedicated = false) const {
    doctor::Findings findings(system_clock());
    doctor::check_protection(findings, {{"dedicated", dedicated}, {"cgroup", "/blomers.slice"}},
                             root_.path());
    return dump_json(findings.to_json());
  }

  test::ScratchFolder root_;
  const std::string slice_ = "sys/fs/cgroup/blomers.slice/";
  const std::string unit_ = slice_ + "blomers-guest@" + std::to_string(::geteuid()) + ".service/";
};

TEST_F(UnifiedTree, IsUsedOnlyWhereItsWeightSuitsTheTasks) {
  EXPECT_FALSE(node().suits(true));
  start_slice();
  EXPECT_TRUE(node().suits(true));
  EXPECT_FALSE(node().suits(false));
  root_.write(slice_ + "cpu.idle", "0\n");
  EXPECT_FALSE(node().suits(true));
  EXPECT_TRUE(node().suits(false));
  EXPECT_FALSE(NodeCgroup("/../cgroup/blomers.slice", root_.path()).exists());
}

TEST_F(UnifiedTree, InASliceOnlySystemdMakesAUsersCgroup) {
  start_slice();
  EXPECT_TRUE(node().user_folders().distinct().empty());
  root_.write(unit_ + "cgroup.procs", "77\n");
  root_.write(unit_ + "launchers/cgroup.procs", "");
  root_.write(unit_ + "cgroup.subtree_control", "");
  EXPECT_EQ(delegate_controllers(node().user_folders()).memory / "", root_ / unit_);
  EXPECT_EQ(root_.read(unit_ + "launchers/cgroup.procs"), "77");
  std::filesystem::remove(root_ / (unit_ + "cgroup.subtree_control"));
  EXPECT_TRUE(delegate_controllers(node().user_folders()).memory.empty());
}

TEST_F(UnifiedTree, LimitsAndCountsATask) {
  start_slice();
  const std::string task = unit_ + "task/";
  for (const char* file : {"memory.max", "memory.swap.max", "cpu.max"}) root_.write(task + file, "max\n");
  root_.write(task + "cgroup.procs", "10\n0\n11\n");
  root_.write(task + "inner/cgroup.procs", "12\n");
  root_.write(task + "cpu.stat", "usage_usec 2500000\nuser_usec 1\n");
  root_.write(task + "memory.stat", "anon 4096\nfile 999999\nshmem 8192\nanon_thp 0\n");
  root_.write(task + "memory.events", "max 3\noom 0\noom_kill 1\n");
  const TaskCgroup cgroup(node().user_folders().child("task"));
  EXPECT_TRUE(cgroup.limit_memory(mebibytes(1)) && cgroup.limit_cores(3));
  EXPECT_EQ(root_.read(task + "memory.max"), "1048576");
  EXPECT_EQ(root_.read(task + "memory.swap.max"), "0");
  EXPECT_EQ(root_.read(task + "cpu.max"), "300000 100000");
  EXPECT_THAT(cgroup.members(), testing::ElementsAre(10, 11, 12));
  EXPECT_EQ(cgroup.cpu_time(), Seconds{2.5});
  EXPECT_EQ(cgroup.memory(), kibibytes(12));
  EXPECT_TRUE(cgroup.had_oom_kill());
  EXPECT_FALSE(cgroup.reached_memory_limit()) << "the machine ran out, not the task";
  EXPECT_FALSE(cgroup.kill()) << "as before Linux 5.14";
}

TEST_F(UnifiedTree, TheDoctorSaysWhatIsMissing) {
  root_.write("sys/block/nvme0n1/queue/scheduler", "[none] mq-deadline\n");
  root_.write("sys/block/nvme0n1/device/model", "");
  root_.write("sys/block/loop0/queue/scheduler", "[none]\n");
  EXPECT_THAT(diagnosis(), testing::AllOf(HasSubstr("half of the owner's"), HasSubstr("on nvme0n1, whose"),
                                          HasSubstr("there is no cgroup /blomers.slice")));
  start_slice();
  root_.write("sys/block/nvme0n1/queue/scheduler", "none [bfq]\n");
  EXPECT_THAT(diagnosis(), Not(HasSubstr(R"("status":"warning")")));
  EXPECT_THAT(diagnosis(true), HasSubstr("set-property blomers.slice CPUWeight=100"));
  std::filesystem::remove(root_ / "run/dbus/system_bus_socket");
  EXPECT_THAT(diagnosis(), HasSubstr("system bus"));
}

}  // namespace
}  // namespace blomers::dispatch
