// The sources on the running kernel, beside the tools that administrators trust.
#include <fcntl.h>
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <sys/mount.h>
#include <unistd.h>

#include <deque>
#include <set>

#include "subagents/cpu/source.hpp"
#include "subagents/kernel/fields.hpp"
#include "subagents/memory/source.hpp"
#include "subagents/network/source.hpp"
#include "subagents/software/source.hpp"
#include "subagents/storage/source.hpp"
#include "subagents/watch/source.hpp"
#include "tests/support/folder.hpp"
#include "tests/support/process.hpp"

namespace blomers::subagents {
namespace {

using reports::Status;

std::string shell(const std::string& script) {
  const test::Outcome outcome = test::run({"sh", "-ec", "PATH=$PATH:/usr/sbin:/sbin; " + script});
  EXPECT_EQ(outcome.status, 0) << script << '\n' << outcome.errors;
  return outcome.output;
}

std::int64_t shell_number(const std::string& script) {
  return kernel::first_number<std::int64_t>(shell(script)).value_or(-1);
}

template <class Kind>
Kind sample(Source& source, Seconds later = {}) {
  return std::get<Kind>(source.sample(system_clock().monotonic() + later).values);
}

template <class Item>
std::optional<Item> named(const std::vector<Item>& items, const std::string& name) {
  const auto found = std::ranges::find(items, name, &Item::name);
  return found == items.end() ? std::nullopt : std::optional(*found);
}

/// Waits, as a subagent does, until the source asks for a sample.
bool wakes(Source& source, Source::Wake wanted = Source::Wake::sample) {
  return test::eventually([&] {
    std::vector<pollfd> poll_fds;
    source.add_poll_fds(poll_fds);
    ::poll(poll_fds.data(), poll_fds.size(), 100);
    bool woken = false;
    for (const pollfd& poll_fd : poll_fds)
      woken |= poll_fd.revents != 0 && source.on_ready(poll_fd) == wanted;
    return woken;
  });
}

/// Runs the present test again, with no privilege, in namespaces of its own. False in that second run.
bool ran_in_namespaces() {
  if (std::getenv("BLOMERS_TEST_UNSHARED") != nullptr) return false;
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  const test::Outcome outcome =
      test::run({"unshare", "-rmn", std::filesystem::read_symlink("/proc/self/exe"),
                 fmt::format("--gtest_filter={}.{}", test.test_suite_name(), test.name())},
                {.environment = {"BLOMERS_TEST_UNSHARED=1"}});
  EXPECT_EQ(outcome.status, 0) << outcome.output << outcome.errors;
  return true;
}

TEST(LiveKernel, AgreesWithNprocAndFree) {
  const auto cpu = sample<reports::Cpu>(*make_cpu_source({}));
  EXPECT_EQ(cpu.count, shell_number("env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc"));
  EXPECT_TRUE(cpu.used >= 0 && cpu.used <= 1 && cpu.load1);
  const auto memory = sample<reports::Memory>(*make_memory_source({}));
  EXPECT_EQ(memory.total, memory.limit.value_or(Bytes{shell_number("free -b | awk 'NR == 2 { print $2 }'")}));
  EXPECT_TRUE(memory.available > Bytes{0} && memory.available <= memory.total);
}

TEST(LiveKernel, AgreesWithDpkg) {
  const auto software = sample<reports::Software>(*make_software_source({}));
  std::set<std::string> ours;
  for (const reports::Package& package : *software.packages) {
    if (package.origin == "dpkg") ours.insert(package.name + ' ' + package.version);
  }
  const std::string listed = shell(R"(dpkg-query -Wf '${db:Status-Status} ${Package} ${Version}\n' |
                                      sed -En 's/^(installed|triggers-[a-z]+) //p')");
  const std::vector<std::string_view> theirs = split(listed, "\n");
  EXPECT_EQ(ours, std::set<std::string>(theirs.begin(), theirs.end()));
  EXPECT_EQ(software.architecture, trim(shell("uname -m")));
}

TEST(LiveKernel, FollowsMountsAndAgreesWithDf) {
  if (ran_in_namespaces()) return;
  const test::ScratchFolder folder;
  const std::string point = folder / "my disk";
  const std::unique_ptr<Source> source = make_storage_source({});
  sample<reports::Storage>(*source);

  shell(fmt::format("mkdir '{0}'; mount -t tmpfs -o size=8m none '{0}'; head -c 1M /dev/zero >'{0}/file'",
                    point));
  ASSERT_TRUE(wakes(*source));
  const auto found = named(sample<reports::Storage>(*source).file_systems, point).value();
  EXPECT_EQ(fmt::format("{} {} {} {}\n", found.total->count, found.used->count, found.available->count,
                        *found.inodes_available),
            shell(fmt::format("df -B1 --output=size,used,avail,iavail '{}' | tail -n 1 | xargs", point)));

  ASSERT_EQ(::umount(point.c_str()), 0) << "the source must not keep a mount busy";
  ASSERT_TRUE(wakes(*source));
  EXPECT_FALSE(named(sample<reports::Storage>(*source).file_systems, point));
}

TEST(LiveKernel, CarriesOnPastADeadMountAndCanStillExit) {
  if (::access("/dev/fuse", R_OK | W_OK) != 0) GTEST_SKIP() << "/dev/fuse is not open to this user";
  ::setenv("LSAN_OPTIONS", "detect_leaks=0", 1);  // it would wait at exit for the thread that is stuck
  if (ran_in_namespaces()) return;
  const test::ScratchFolder folder;
  const std::string point = folder.path();
  // Never read and never closed: a server that does not answer, for as long as this process lives.
  const int server = ::open("/dev/fuse", O_RDWR | O_CLOEXEC);
  const std::string options = fmt::format("fd={},rootmode=40000,user_id=0,group_id=0", server);
  ASSERT_EQ(::mount("dead", point.c_str(), "fuse", 0, options.c_str()), 0);

  const std::unique_ptr<Source> source = make_storage_source({});
  for (int round = 0; round < 20; ++round) {
    const auto storage = sample<reports::Storage>(*source, Seconds{10 * round});
    EXPECT_EQ(named(storage.file_systems, point).value().status, Status::stale);
    EXPECT_EQ(named(storage.file_systems, "/").value().status, Status::ok);
  }
  EXPECT_TRUE(test::eventually(
      [] { return shell_number("cat /proc/$PPID/task/*/comm | grep -c space-probe") == 1; }));
  ::umount2(point.c_str(), MNT_DETACH);
}

TEST(LiveKernel, FollowsInterfacesAndAgreesWithIp) {
  if (ran_in_namespaces()) return;
  const std::unique_ptr<Source> source = make_network_source({});
  const auto look_at = [&](const std::string& name) {
    return named(sample<reports::Network>(*source).interfaces, name);
  };
  EXPECT_EQ(look_at("lo").value().state, reports::LinkState::down);

  shell(
      "ip link set lo up; bash -c 'echo hello >/dev/udp/127.0.0.1/9'; ip link add left type veth peer name "
      "right");
  ASSERT_TRUE(wakes(*source));
  const reports::Interface loopback = look_at("lo").value();
  EXPECT_TRUE(loopback.loopback && loopback.state == reports::LinkState::up && !loopback.speed);
  EXPECT_GT(loopback.receive_rate, BytesPerSecond{0});
  EXPECT_EQ(loopback.received_bytes, shell_number("ip -s link show lo | awk '/RX:/ { getline; print $1 }'"));

  shell("ip link set left name renamed; ip link set renamed up; ip link set right up");
  ASSERT_TRUE(wakes(*source));
  EXPECT_TRUE(look_at("renamed").value().receive_rate) << "its counters came with it";
  while (look_at("renamed").value().state != reports::LinkState::up) ASSERT_TRUE(wakes(*source));
  EXPECT_EQ(look_at("renamed").value().speed, BytesPerSecond{1.25e9});

  shell("ip link delete right");
  ASSERT_TRUE(wakes(*source));
  EXPECT_FALSE(look_at("renamed"));
}

TEST(LiveKernel, CountsTrafficThroughABridgeOnce) {
  if (ran_in_namespaces()) return;
  shell(
      "ip link add wan type veth peer name veth0; ip link add lan type bridge; ip link set wan master lan;"
      "ip address add 192.0.2.1/24 dev lan; for link in wan veth0 lan; do ip link set $link up; done;"
      "ip neighbour add 192.0.2.2 lladdr 02:00:00:00:00:02 dev lan");
  const std::unique_ptr<Source> source = make_network_source({});
  int rounds = 0;
  EXPECT_TRUE(test::eventually([&] {
    shell("bash -c 'echo hello >/dev/udp/192.0.2.2/9'");
    const auto network = sample<reports::Network>(*source, Seconds{100 * ++rounds});
    const reports::Throughput sent = named(network.interfaces, "wan").value().transmit_rate;
    return named(network.interfaces, "lan").value().transmit_rate > BytesPerSecond{0} &&
           sent > BytesPerSecond{0} && total_traffic(network).transmit_rate == sent;
  }));
}

TEST(LiveKernel, ReadsAListOfManyPages) {
  if (ran_in_namespaces()) return;
  shell("for n in $(seq 60); do echo link add a$n type veth peer name b$n; done | ip -batch -");
  const std::unique_ptr<Source> source = make_network_source({});
  const std::int64_t expected = shell_number("ip -o link | wc -l");
  for (int round = 0; round < 3; ++round)
    EXPECT_EQ(std::ssize(sample<reports::Network>(*source).interfaces), expected);
}

TEST(LiveKernel, WakesOnContention) {
  const std::unique_ptr<Source> source = make_cpu_source({});
  std::vector<pollfd> poll_fds;
  source->add_poll_fds(poll_fds);
  if (poll_fds.empty()) GTEST_SKIP() << "this kernel does not measure pressure";

  std::deque<test::Process> rivals;
  for (std::int64_t count = 2 * shell_number("nproc"); count > 0; --count) {
    rivals.emplace_back(std::vector<std::string>{"sh", "-c", "while :; do :; done"});
  }
  ASSERT_TRUE(wakes(*source, Source::Wake::hurry));
  sample<reports::Cpu>(*source);
  ASSERT_TRUE(wakes(*source, Source::Wake::hurry)) << "the second look";
  EXPECT_GT(sample<reports::Cpu>(*source).used, 0.4);
}

TEST(LiveKernel, WatchesARealProcess) {
  const test::ScratchFolder folder;
  const std::string name = fmt::format("a-long-name-for-{}", ::getpid());
  std::filesystem::create_symlink("/bin/sh", folder / name);
  const std::unique_ptr<Source> source = make_watch_source({.watches = {{.name = "busy", .match = name}}});
  const test::Process busy({folder / name, "-c", "while :; do :; done"});
  EXPECT_TRUE(test::eventually([&] {
    const reports::Watched item = sample<reports::Watch>(*source).items.at(0);
    return item.processes == 1 && item.cores > 0 && item.memory > Bytes{0} && item.read_rate;
  }));
}

}  // namespace
}  // namespace blomers::subagents
