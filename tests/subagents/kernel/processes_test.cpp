#include <fmt/core.h>
#include <unistd.h>

#include "subagents/processes/hints.hpp"
#include "subagents/processes/source.hpp"
#include "tests/subagents/kernel/machine.hpp"

namespace blomers::subagents {
namespace {

using reports::Consumer;

struct FakeProcess {
  int pid = 0;
  std::string name;
  int ticks = 0;  ///< of a hundredth of a second
  int parent = 1;
  int user = 1000;
  int reaped_ticks = 0;
  int start = 5;
  int session = 0;
  Bytes resident = mebibytes(1);
  char state = 'S';
  int flags = 0;
};

std::int64_t pages_in(Bytes size) {
  return size.count / ::sysconf(_SC_PAGESIZE);
}

class ProcessesSource : public FakeProcTest<reports::Processes, make_processes_source> {
 protected:
  ProcessesSource() {
    options.process_hints = hints;
    write("proc/stat", "cpu0 0 0 0 9\ncpu1 0 0 0 9\ncpu2 0 0 0 9\ncpu3 0 0 0 9\n");
    write("etc/passwd", "root:x:0:0::/:/bin/sh\nada:x:1000:1000::/:/bin/sh\n");
    show({.pid = 1, .name = "init", .parent = 0, .user = 0});
  }

  void show(const FakeProcess& p) const {
    write(
        fmt::format("proc/{}/stat", p.pid),
        fmt::format("{} ({}) {} {} 0 {} 0 -1 {} 0 0 0 0 {} 0 {} 0 20 0 1 0 {} 9 {}\n", p.pid, p.name, p.state,
                    p.parent, p.session, p.flags, p.ticks, p.reaped_ticks, p.start, pages_in(p.resident)));
    write(fmt::format("proc/{}/status", p.pid), fmt::format("Name:\tx\nUid:\t77\t{0}\t{0}\t{0}\n", p.user));
  }
  void show_io(int pid, int written) const {
    write(fmt::format("proc/{}/io", pid), fmt::format("rchar: 9\nread_bytes: 0\nwrite_bytes: {}\n", written));
  }
  void end(int pid) const { std::filesystem::remove_all(root.path() / "proc" / std::to_string(pid)); }

  /// Nobody, if there is none of that name.
  static Consumer named(const std::vector<Consumer>& consumers, std::string_view name) {
    const auto found = std::ranges::find(consumers, name, &Consumer::name);
    return found == consumers.end() ? Consumer{} : *found;
  }

  void note_cores(double cores) const {
    hints->note({reports::Cpu{.count = 4, .used = cores / 4}}, clock.monotonic());
  }

  /// Whether a change has been signalled; if so, the source is told.
  bool woken() {
    std::vector<pollfd> poll_fds;
    source->add_poll_fds(poll_fds);
    if (::poll(poll_fds.data(), poll_fds.size(), 0) != 1) return false;
    source->on_ready(poll_fds[0]);
    return true;
  }

  std::shared_ptr<ProcessHints> hints = std::make_shared<ProcessHints>();
};

TEST_F(ProcessesSource, AddsUpProgramsAndUsers) {
  const auto show_all = [&](int second) {
    show({.pid = 10, .name = "a) b", .ticks = 9000 + 50 * second});
    show({.pid = 11, .name = "a) b", .ticks = 100 * second, .state = 'D'});
    show({.pid = 12, .name = "a) b", .ticks = 20 * second, .user = 1234});
    show({.pid = 13, .name = "caf\xe9", .resident = gibibytes(1)});
    show({.pid = 14, .name = "kworker/0:1", .ticks = second, .user = 0, .flags = 0x200000});
  };
  show_all(0);
  EXPECT_EQ(sample().items.at(0).used, std::nullopt) << "a first scan has no rates";
  show_all(1);
  const reports::Processes processes = sample();
  EXPECT_EQ(processes.count, 6);
  ASSERT_EQ(names_of(processes.items), (Names{"a) b", "a) b", "kworker", R"(caf\xe9)", "init"}));
  const Consumer& first = processes.items[0];
  EXPECT_EQ(std::tuple(first.user, first.pid, first.processes, first.blocked), std::tuple("ada", 11, 2, 1));
  EXPECT_EQ(first.cores, 1.5);
  EXPECT_EQ(first.used, 0.375);
  EXPECT_EQ(names_of(processes.users), (Names{"ada", "1234", "root"}));
  EXPECT_EQ(processes.users[0].memory, mebibytes(1026));
}

TEST_F(ProcessesSource, ListsOnlyTheLeadersOfEachMeasure) {
  for (int pid = 100; pid < 140; ++pid)
    show({.pid = pid, .name = fmt::format("p{}", pid), .resident = mebibytes(pid)});
  show({.pid = 2, .name = "writer"});
  show_io(2, 0);
  sample();
  show({.pid = 100, .name = "p100", .ticks = 1});
  show_io(2, 4096);
  const reports::Processes processes = sample();
  EXPECT_EQ(names_of(processes.items),
            (Names{"p100", "p139", "p138", "p137", "p136", "p135", "p134", "p133", "p132", "writer"}));
  EXPECT_EQ(processes.items.back().write_rate, BytesPerSecond{4096});
}

TEST_F(ProcessesSource, LeavesOutIoThatIsHiddenUnlessTheUsersSliceCountsIt) {
  show({.pid = 2, .name = "dd"});
  sample();
  reports::Processes processes = sample();
  EXPECT_EQ(named(processes.items, "dd").processes, 1);
  EXPECT_FALSE(named(processes.items, "dd").write_rate || named(processes.users, "ada").write_rate);

  write("sys/fs/cgroup/user.slice/user-1000.slice/io.stat", "8:0 rbytes=1 wbytes=1000\n");
  sample();
  write("sys/fs/cgroup/user.slice/user-1000.slice/io.stat", "8:0 rbytes=1 wbytes=1500\n");
  processes = sample();
  EXPECT_EQ(named(processes.users, "ada").write_rate, BytesPerSecond{500});
  EXPECT_EQ(named(processes.items, "dd").write_rate, std::nullopt);
}

TEST_F(ProcessesSource, CountsSharedMemoryOnceForAProgram) {
  for (const int pid : {2, 3, 4}) {
    show({.pid = pid, .name = "postgres", .resident = mebibytes(110)});
    write(fmt::format("proc/{}/statm", pid), fmt::format("9 9 {} 1 0 1 0\n", pages_in(mebibytes(100))));
  }
  EXPECT_EQ(sample().items.at(0).memory, mebibytes(130));
}

TEST_F(ProcessesSource, CountsAllOfANewProcessEvenUnderAnOldId) {
  show({.pid = 2, .name = "old", .ticks = 70});
  sample();
  show({.pid = 2, .name = "new", .ticks = 30, .start = 900});
  show({.pid = 3, .name = "missed", .ticks = 99'999, .start = 1});
  const reports::Processes processes = sample();
  EXPECT_EQ(named(processes.items, "new").cores, 0.3);
  EXPECT_EQ(named(processes.items, "missed").cores, 0.0);
}

TEST_F(ProcessesSource, GivesShortLivesToTheirParentAndCountsNothingTwice) {
  show({.pid = 2, .name = "make"});
  show({.pid = 3, .name = "bash"});
  show({.pid = 4, .name = "solver", .ticks = 5000, .parent = 3});
  sample();
  show({.pid = 2, .name = "make", .reaped_ticks = 200});
  show({.pid = 4, .name = "solver", .ticks = 5100, .parent = 3});
  EXPECT_EQ(named(sample().items, "make").cores, 2.0);

  end(4);
  show({.pid = 3, .name = "bash", .reaped_ticks = 5140});
  const reports::Processes processes = sample();
  EXPECT_EQ(processes.used, 0.1);
  EXPECT_EQ(named(processes.items, "solver").cores, 0.4) << "its last moments";
}

TEST_F(ProcessesSource, DoesNotBlameInitForTheLifeOfAnOrphan) {
  show({.pid = 2, .name = "sshd"});
  show({.pid = 3, .name = "bash", .parent = 2});
  show({.pid = 4, .name = "solver", .ticks = 5000, .parent = 3});
  sample();
  end(3);
  end(4);
  show({.pid = 1, .name = "init", .parent = 0, .user = 0, .reaped_ticks = 5000});
  EXPECT_EQ(sample().used, 0.0);
}

TEST_F(ProcessesSource, NamesTasksByTheirJob) {
  show({.pid = 2, .name = "blomers"});
  sample();
  hints->name_task(3, "film");
  hints->name_task(99, "gone");
  show({.pid = 2, .name = "blomers", .reaped_ticks = 10});
  show({.pid = 3, .name = "sh", .parent = 2});
  show({.pid = 4, .name = "blender", .ticks = 100, .parent = 3});
  show({.pid = 5, .name = "orphan", .ticks = 20, .parent = 2, .session = 3});
  show({.pid = 6, .name = "blender", .ticks = 50});
  const reports::Processes processes = sample();
  const Consumer job = processes.items.at(0);
  EXPECT_EQ(std::tuple(job.name, job.program, job.processes), std::tuple("film", "blender", 3));
  EXPECT_EQ(job.cores, 1.3);
  EXPECT_FALSE(named(processes.items, "blender").is_job());
  EXPECT_EQ(hints->tasks(), (TaskJobs{{3, "film"}}));

  for (const int pid : {3, 4, 5}) end(pid);
  show({.pid = 2, .name = "blomers", .reaped_ticks = 10 + 120 + 60});
  const Consumer ended = sample().items.at(0);
  EXPECT_EQ(std::tuple(ended.name, ended.program, ended.cores), std::tuple("film", "blender", 0.6));
}

TEST_F(ProcessesSource, RestsUntilUseChangesAndThenLooksTwice) {
  note_cores(0.1);
  sample();
  sample();
  EXPECT_EQ(source->wanted_at(), std::nullopt);
  clock.advance(Seconds{60});
  note_cores(0.3);
  clock.advance(Seconds{1});
  note_cores(1.2);
  EXPECT_FALSE(woken()) << "a small rise, and a short one";

  clock.advance(Seconds{3000});
  note_cores(2);
  ASSERT_TRUE(woken());
  EXPECT_LE(source->wanted_at().value(), clock.monotonic());
  sample();
  EXPECT_EQ(source->wanted_at(), clock.monotonic() + Seconds{1}) << "that span was mostly the quiet time";
  sample();
  EXPECT_GE(source->wanted_at(), clock.monotonic() + Seconds{15}) << "while it is busy";

  clock.advance(Seconds{5});
  note_cores(0);
  ASSERT_TRUE(woken());
  sample();
  sample();
  EXPECT_EQ(source->wanted_at(), std::nullopt);
  EXPECT_FALSE(woken());
}

TEST_F(ProcessesSource, ScansAMachineThatKeepsChangingNoMoreThanABusyOne) {
  note_cores(0);
  sample();
  int scans = 0;
  for (int step = 1; step <= 120; ++step) {
    clock.advance(Seconds{5});
    note_cores(step % 2 * 4);
    woken();
    if (source->wanted_at().value() > clock.monotonic()) continue;
    source->sample(clock.monotonic());
    ++scans;
  }
  EXPECT_LE(scans, 600 / 15 + 5);
  EXPECT_GE(scans, 10);
}

TEST_F(ProcessesSource, IsAbsentFromATreeWithNoProcesses) {
  write("proc/1/stat", "1 (cut");
  EXPECT_EQ(read().status, reports::Status::absent);
}

}  // namespace
}  // namespace blomers::subagents
