#include "subagents/cpu/source.hpp"
#include "subagents/memory/source.hpp"
#include "tests/subagents/kernel/machine.hpp"

namespace blomers::subagents {
namespace {

using reports::Status;
using CpuSource = FakeProcTest<reports::Cpu, make_cpu_source>;

TEST_F(CpuSource, TellsAMissingFileFromABrokenOne) {
  EXPECT_EQ(read().status, Status::absent);
  write("proc/stat", "cpu  many words\n");
  EXPECT_EQ(read().status, Status::failed);
}

TEST_F(CpuSource, GivesTheMeanSinceBootUntilTimePasses) {
  write("proc/stat", "cpu  20 0 5 75 0 0 0 0 0 0\ncpu0 20 0 5 75 0 0 0 0 0 0\nintr 1 2 3\n");
  write("proc/loadavg", "0.50 1.25 2.00 1/99 1234\n");
  write("proc/pressure/cpu", "some avg10=25.00 avg60=0.00 avg300=0.00 total=1\n");
  write("proc/cpuinfo", "processor\t: 0\nmodel\t: 85\nmodel name\t: Abacus: mark 2\ncpu MHz\t\t: 2100.000\n");
  EXPECT_EQ(sample().used, 0.25);
  const reports::Cpu cpu = sample();
  EXPECT_EQ(cpu.used, 0.25);
  EXPECT_EQ(cpu.load5, 1.25);
  EXPECT_EQ(cpu.pressure.some, 0.25);
  EXPECT_EQ(cpu.pressure.full, std::nullopt);
  EXPECT_EQ(cpu.model, "Abacus: mark 2");
  EXPECT_EQ(cpu.frequency_hertz, 2.1e9);
}

TEST_F(CpuSource, SumsThePackagesPowerThroughAWrapAndGivesNoneIfOneCannotBeRead) {
  const auto zone = [&](const std::string& id, const std::string& name, const std::string& microjoules) {
    write("sys/class/powercap/" + id + "/name", name + "\n");
    write("sys/class/powercap/" + id + "/max_energy_range_uj", "262143328850\n");
    write("sys/class/powercap/" + id + "/energy_uj", microjoules);
  };
  write("proc/stat", "cpu0 1 0 0 1\n");
  zone("intel-rapl:0", "package-0", "1000000\n");
  zone("intel-rapl:1", "package-1", "262133328850\n");
  zone("intel-rapl:0:0", "core", "0\n");
  EXPECT_EQ(sample().power_watts, std::nullopt);
  zone("intel-rapl:0", "package-0", "31000000\n");
  zone("intel-rapl:1", "package-1", "5000000\n");
  zone("intel-rapl:0:0", "core", "20000000\n");
  EXPECT_EQ(sample().power_watts, 45);
  zone("intel-rapl:0", "package-0", "61000000\n");
  zone("intel-rapl:1", "package-1", "");
  EXPECT_EQ(sample().power_watts, std::nullopt);
}

TEST_F(CpuSource, CountsGuestTimeOnceAndIgnoresNewColumns) {
  write("proc/stat", "cpu0 100 0 0 100 0 0 0 0 100 0 7\n");
  write("sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq", "800000\n");
  sample();
  write("proc/stat", "cpu0 130 10 0 140 10 0 0 10 130 10 900\n");
  const reports::Cpu cpu = sample();
  EXPECT_EQ(cpu.used, 0.5);
  EXPECT_EQ(cpu.user, 0.4);
  EXPECT_EQ(cpu.steal, 0.1);
  EXPECT_EQ(cpu.iowait, 0.1);
  EXPECT_EQ(cpu.frequency_hertz, 8e8);
}

TEST_F(CpuSource, LeavesOutWhatAnOldKernelLacks) {
  write("proc/stat", "cpu 10 0 0 30\ncpu0 10 0 0 30\n");
  const reports::Cpu cpu = sample();
  EXPECT_EQ(cpu.used, 0.25);
  EXPECT_FALSE(cpu.steal || cpu.iowait || cpu.load1 || cpu.pressure.some || cpu.frequency_hertz);
}

TEST_F(CpuSource, FollowsProcessorsThatComeAndGo) {
  write("proc/stat", "cpu 300 0 0 300\ncpu0 100 0 0 100\ncpu2 100 0 0 100\ncpu7 100 0 0 100\n");
  EXPECT_EQ(sample().count, 3);
  write("proc/stat", "cpu 400 0 0 300\ncpu0 100 0 0 200\ncpu7 200 0 0 100\n");
  reports::Cpu cpu = sample();
  EXPECT_EQ(cpu.count, 2);
  EXPECT_EQ(cpu.used, 0.5);
  EXPECT_EQ(cpu.processors.at(1).number, 7);
  EXPECT_EQ(cpu.processors.at(1).used, 1.0);
  write("proc/stat", "cpu 400 0 0 600\ncpu0 100 0 0 300\ncpu2 100 0 0 100\ncpu7 200 0 0 200\n");
  cpu = sample();
  EXPECT_EQ(cpu.count, 3);
  EXPECT_EQ(cpu.used, 0.0);
}

TEST_F(CpuSource, StaysInRangeWhenCountsFall) {
  write("proc/stat", "cpu0 1000 0 0 1000 500 0 0 100\n");
  sample();
  write("proc/stat", "cpu0 1050 0 0 1080 470 0 0 90\n");
  const reports::Cpu cpu = sample();
  EXPECT_EQ(cpu.used, 0.5);
  EXPECT_EQ(cpu.iowait, 0.0);
  write("proc/stat", "cpu0 10 0 0 30 0 0 0 0\n");
  EXPECT_EQ(sample().used, 0.25);
}

TEST_F(CpuSource, NoticesContentionWithoutATrigger) {
  const auto stall = [&](std::string_view total) {
    write("proc/pressure/cpu", "some avg10=0.00 total=" + std::string(total));
  };
  write("proc/stat", "cpu0 1 0 0 1\n");
  stall("1000");
  std::vector<pollfd> poll_fds;
  sample();
  source->add_poll_fds(poll_fds);
  for (const auto& [total, wake] :
       {std::pair{"2000", Source::Wake::ignore}, {"90000000", Source::Wake::hurry}}) {
    stall(total);
    ASSERT_EQ(::poll(poll_fds.data(), poll_fds.size(), 60'000), 1);
    EXPECT_EQ(source->on_ready(poll_fds[0]), wake);
  }
}

constexpr std::string_view four_idle = "cpu0 0 0 0 9\ncpu1 0 0 0 9\ncpu2 0 0 0 9\ncpu3 0 0 0 9\n";

TEST_F(CpuSource, KeepsToAnAncestorsQuotaAndACpuset) {
  write("proc/stat", four_idle);
  write("proc/self/cgroup", "0::/pod/box\n");
  write("sys/fs/cgroup/pod/box/cpu.max", "max 100000\n");
  write("sys/fs/cgroup/pod/cpu.max", "200000 100000\n");
  write("sys/fs/cgroup/pod/cpu.stat", "usage_usec 1000000\n");
  write("sys/fs/cgroup/pod/cpuset.cpus.effective", "0,2-3\n");
  sample();
  write("sys/fs/cgroup/pod/cpu.stat", "usage_usec 2500000\n");
  const reports::Cpu cpu = sample();
  EXPECT_EQ(cpu.count, 3);
  EXPECT_EQ(cpu.limit_cores, 2.0);
  EXPECT_EQ(cpu.used, 0.75);

  write("proc/stat", "cpu0 99 0 0 9\ncpu1 0 0 0 99\ncpu2 99 0 0 9\ncpu3 99 0 0 9\n");
  EXPECT_EQ(sample().used, 1.0) << "an unused quota is worth nothing on busy processors";
}

TEST_F(CpuSource, ReadsAVersion1QuotaInAContainer) {
  write("proc/stat", four_idle);
  write("proc/self/cgroup", "3:cpu,cpuacct:/docker/ab\n0::/\n");
  write("proc/self/mountinfo",
        "8 1 0:8 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
        "9 1 0:9 /docker/ab /sys/fs/cgroup/both ro - cgroup cgroup rw,cpu,cpuacct\n");
  write("sys/fs/cgroup/both/cpu.cfs_quota_us", "50000\n");
  write("sys/fs/cgroup/both/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/both/cpuacct.usage", "0\n");
  EXPECT_EQ(sample().limit_cores, 0.5);
  write("sys/fs/cgroup/both/cpuacct.usage", "250000000\n");
  EXPECT_EQ(sample().used, 0.5);
  write("sys/fs/cgroup/both/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(sample().limit_cores, std::nullopt);
}

TEST_F(CpuSource, CountsProcessorsThatAContainerHasRenumbered) {
  write("proc/stat", four_idle);
  const std::vector<std::pair<const char*, int>> cpusets{
      {"8,12,20-21", 4}, {"2,12,20-21", 4}, {"1-4", 4}, {"3,8-63", 4}, {"0-63", 4}, {"12,20", 2}, {"1,3", 2}};
  for (const auto& [cpuset, count] : cpusets) {
    write("sys/fs/cgroup/cpuset.cpus.effective", cpuset);
    const reports::Cpu cpu = sample();
    EXPECT_EQ(cpu.count, count) << cpuset;
    EXPECT_EQ(cpu.used, 0.0) << cpuset;
  }
}

TEST_F(CpuSource, DoesNotTakeOfflineProcessorsForRenumberedOnes) {
  write("proc/stat", four_idle);
  write("sys/fs/cgroup/cpuset.cpus", "2-5\n");
  write("sys/devices/system/cpu/offline", "4-7\n");
  EXPECT_EQ(sample().count, 2);
  write("proc/stat", "cpu0 0 0 0 9\ncpu2 0 0 0 9\ncpu6 0 0 0 9\n");
  write("sys/devices/system/cpu/offline", "\n");
  EXPECT_EQ(sample().count, 1);
}

TEST_F(CpuSource, CountsProcessorsThatAreNotListedOneByOne) {
  write("proc/stat", "cpu 10 0 0 30\n");
  EXPECT_EQ(sample().count, std::nullopt);
  write("sys/devices/system/cpu/online", "0-5\n");
  EXPECT_EQ(sample().count, 6);
}

class MemorySource : public FakeProcTest<reports::Memory, make_memory_source> {
 protected:
  MemorySource() {
    write("proc/meminfo",
          "MemTotal: 1000 kB\nMemFree: 100 kB\nMemAvailable: 600 kB\nBuffers: 10 kB\nCached: 400 kB\n"
          "SwapCached: 7 kB\nSwapTotal: 50 kB\nSwapFree: 40 kB\nSReclaimable: 20 kB\nHugePages_Total: 0\n");
  }
};

TEST_F(MemorySource, GivesTheMachinesFigures) {
  const reports::Memory memory = sample();
  EXPECT_EQ(memory.total, kibibytes(1000));
  EXPECT_EQ(memory.available, kibibytes(600));
  EXPECT_EQ(memory.cached, kibibytes(430));
  EXPECT_EQ(memory.swap_free, kibibytes(40));
  EXPECT_EQ(memory.limit, std::nullopt);
}

TEST_F(MemorySource, EstimatesWhatIsAvailableOnAnOldKernel) {
  write("proc/meminfo",
        "MemTotal: 1000 kB\nMemFree: 100 kB\nBuffers: 10 kB\nCached: 400 kB\nShmem: 150 kB\n");
  EXPECT_EQ(sample().available, kibibytes(360));
  EXPECT_EQ(sample().swap_total, std::nullopt);
}

TEST_F(MemorySource, LeavesWhatEveryVersion2LimitLeaves) {
  write("proc/self/cgroup", "0::/pod/box\n");
  write("sys/fs/cgroup/pod/box/memory.max", "204800\n");
  write("sys/fs/cgroup/pod/box/memory.current", "153600\n");
  write("sys/fs/cgroup/pod/box/memory.stat", "anon 1\nfile 61440\nactive_file 10240\ninactive_file 51200\n");
  write("sys/fs/cgroup/pod/box/memory.swap.max", "0\n");
  write("sys/fs/cgroup/pod/memory.max", "max\n");
  const reports::Memory memory = sample();
  EXPECT_EQ(memory.total, kibibytes(200));
  EXPECT_EQ(memory.limit, kibibytes(200));
  EXPECT_EQ(memory.available, kibibytes(100));
  EXPECT_EQ(memory.cached, kibibytes(60));
  EXPECT_EQ(memory.swap_free, Bytes{0});

  write("sys/fs/cgroup/pod/memory.high", "409600\n");
  write("sys/fs/cgroup/pod/memory.current", "399360\n");
  EXPECT_EQ(sample().total, kibibytes(200));
  EXPECT_EQ(sample().available, kibibytes(10)) << "a sibling has used the rest";
  write("sys/fs/cgroup/pod/memory.current", "500000\n");
  EXPECT_EQ(sample().available, Bytes{0});
}

TEST_F(MemorySource, ReadsVersion1Limits) {
  write("proc/self/cgroup", "4:memory:/docker/not-mounted\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  write("sys/fs/cgroup/memory/memory.usage_in_bytes", "102400\n");
  EXPECT_EQ(sample().total, kibibytes(1000));

  write("sys/fs/cgroup/memory/memory.stat",
        "hierarchical_memory_limit 921600\ninactive_file 1\ntotal_inactive_file 20480\n");
  EXPECT_EQ(sample().total, kibibytes(900));
  EXPECT_EQ(sample().available, kibibytes(600)) << "the machine has less than the limit leaves";

  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "307200\n");
  write("sys/fs/cgroup/memory/memory.memsw.limit_in_bytes", "317440\n");
  EXPECT_EQ(sample().available, kibibytes(220));
  EXPECT_EQ(sample().swap_total, kibibytes(10));
}

TEST_F(MemorySource, DistrustsAvailableMemoryThatCannotBeTrue) {
  struct Case {
    const char* lines;
    int available;
  };
  for (const auto& [lines, available] : std::vector<Case>{
           {"MemFree: 400 kB\nMemAvailable: 0 kB\nCached: 200 kB\nShmem: 50 kB\n", 550},
           {"MemFree: 400 kB\nMemAvailable: 4 kB\n", 400},
           {"MemFree: 400 kB\nMemAvailable: 370 kB\nCached: 20 kB\n", 370},  // less the kernel's reserves
           {"MemFree: 400 kB\nMemAvailable: 9000 kB\nCached: 8000 kB\n", 400},
           {"MemFree: 400 kB\nMemAvailable: 0 kB\nCached: 900 kB\n", 400},
           {"MemFree: 400 kB\nMemAvailable: 18446744073709550000 kB\n", 400},
           {"MemFree: 400 kB\nMemAvailable: -8 kB\n", 400},
           {"MemFree: 5000 kB\nMemAvailable: 300 kB\n", 300},
           {"MemFree: 5000 kB\nMemAvailable: 9000 kB\n", 1000},
           {"MemAvailable: 0 kB\n", 0}}) {
    write("proc/meminfo", std::string("MemTotal: 1000 kB\n") + lines);
    const reports::Memory memory = sample();
    EXPECT_EQ(memory.available, kibibytes(available)) << lines;
    EXPECT_LE(memory.cached, memory.total) << lines;
  }
}

TEST_F(MemorySource, HasNoMoreFreeSwapThanSwapAndNoReadingWithoutATotal) {
  write("proc/meminfo", "MemTotal: 1000 kB\nSwapTotal: 10 kB\nSwapFree: 70 kB\n");
  EXPECT_EQ(sample().swap_free, kibibytes(10));
  EXPECT_EQ(sample().available, std::nullopt);
  write("proc/meminfo", "MemTotal: 0 kB\nMemFree: 0 kB\n");
  EXPECT_EQ(read().status, Status::failed);
}

TEST_F(MemorySource, CountsWhatZfsWouldGiveUp) {
  const auto available_with = [&](const std::string& lines) {
    write("proc/spl/kstat/zfs/arcstats", "13 1 0x01 9 99 1 2\nname type data\nhdr_size 4 1024\n" + lines);
    return sample().available;
  };
  EXPECT_EQ(available_with("c_min 4 102400\nsize 4 307200\nl2_size 4 900000\n"), kibibytes(800));
  EXPECT_EQ(available_with("c_min 4 102400\nsize 4 51200\n"), kibibytes(600)) << "below its floor";
  EXPECT_EQ(available_with("size 4 134400\n"), kibibytes(700)) << "the default floor is a 32nd";
  EXPECT_EQ(available_with("c_min 4 102400\nsize 4 921600\n"), kibibytes(900))
      << "the floor is never available";
  EXPECT_EQ(available_with("c_min 4 102400\nsize 4 9216000\n"), kibibytes(600)) << "another machine's";
  EXPECT_EQ(available_with("c_min 4 102400\nsize 4 many\n"), kibibytes(600));
}

TEST_F(MemorySource, GivesAContainerNoneOfItsHostsZfsCacheBeyondItsLimit) {
  write("proc/spl/kstat/zfs/arcstats", "c_min 4 0\nsize 4 307200\n");
  write("sys/fs/cgroup/memory.max", "716800\n");
  EXPECT_EQ(sample().available, kibibytes(700));
  write("sys/fs/cgroup/memory.max", "1024000\n");
  EXPECT_EQ(sample().available, kibibytes(600)) << "meminfo shows the container";

  source.reset();
  write("sys/fs/cgroup/memory.max", "max\n");
  write("proc/self/mountinfo", "9 1 0:9 /proc/meminfo /proc/meminfo rw - fuse.lxcfs lxcfs rw\n");
  EXPECT_EQ(sample().available, kibibytes(600));
}

}  // namespace
}  // namespace blomers::subagents
