#include <fmt/core.h>
#include <unistd.h>

#include "core/error.hpp"
#include "subagents/statsd/aggregator.hpp"
#include "subagents/statsd/source.hpp"
#include "subagents/watch/source.hpp"
#include "tests/subagents/kernel/machine.hpp"
#include "tests/support/process.hpp"

namespace blomers::subagents {
namespace {

class WatchSource : public FakeProcTest<reports::Watch, make_watch_source> {
 protected:
  void run_process(int id, std::string_view name, int cpu_seconds, int start = 1) {
    write(fmt::format("proc/{}/stat", id),
          fmt::format("{} ({}) S 1 1 1 0 -1 0 0 0 0 0 {} 0 9 9 20 0 1 0 {} 999 10 0\n", id, name,
                      cpu_seconds * ::sysconf(_SC_CLK_TCK), start));
    write(fmt::format("proc/{}/io", id),
          fmt::format("rchar: 1\nread_bytes: {}\nwrite_bytes: 0\n", cpu_seconds * 100));
  }
};

TEST_F(WatchSource, SumsTheProcessesOfAName) {
  options.watches = {{.name = "web", .match = "a) b"}};
  run_process(5, "other", 500);
  EXPECT_EQ(sample().items.at(0).status, reports::Status::absent);
  run_process(6, "a) b", 1);
  run_process(7, "a) b", 2);
  const reports::Watched web = sample().items.at(0);
  EXPECT_EQ(web.name, "web");
  EXPECT_EQ(web.processes, 2);
  EXPECT_EQ(web.cores, 3);
  EXPECT_EQ(web.read_rate, BytesPerSecond{300});
  EXPECT_EQ(web.memory, Bytes{20 * ::sysconf(_SC_PAGESIZE)});

  std::filesystem::remove_all(root / "proc/7");
  run_process(6, "a) b", 2);
  EXPECT_EQ(sample().items.at(0).cores, 1) << "an exit takes nothing away";
  run_process(5, "a) b", 500);
  run_process(6, "a) b", 90, 2);
  clock.advance(Seconds{5});
  const reports::Watched later = sample().items.at(0);
  EXPECT_EQ(later.processes, 2);
  EXPECT_EQ(later.cores, 0) << "neither a new name nor a reused ID makes a spike";
}

TEST_F(WatchSource, MatchesANameThatTheKernelCuts) {
  options.watches = {{.name = "long", .match = "render-farm-worker"}};
  run_process(1, "render-farm-wor", 0);
  run_process(2, "render-farm-wor", 0);
  write("proc/1/cmdline", "/bin/render-farm-worker");
  write("proc/2/cmdline", "/bin/render-farm-worrier");
  EXPECT_EQ(sample().items.at(0).processes, 1);
}

TEST_F(WatchSource, MeasuresACgroup) {
  options.watches = {{"db", WatchTarget::Kind::cgroup, "db.slice"},
                     {"outside", WatchTarget::Kind::cgroup, "/../.."}};
  EXPECT_EQ(sample().items.at(0).status, reports::Status::absent);
  write("sys/fs/cgroup/db.slice/cgroup.procs", "1\n");
  write("sys/fs/cgroup/db.slice/child/cgroup.procs", "2\n3\n");
  write("sys/fs/cgroup/db.slice/cpu.stat", "usage_usec 100\n");
  write("sys/fs/cgroup/db.slice/memory.current", "4096\n");
  write("sys/fs/cgroup/db.slice/io.stat", "");
  sample();
  write("sys/fs/cgroup/db.slice/cpu.stat", "usage_usec 500100\n");
  write("sys/fs/cgroup/db.slice/io.stat", "8:0 rbytes=10 wbytes=1 rios=1\n8:16 rbytes=20 wbytes=2 rios=1\n");
  const std::vector<reports::Watched> items = sample().items;
  EXPECT_EQ(items.at(0).processes, 3);
  EXPECT_EQ(items.at(0).cores, 0.5);
  EXPECT_EQ(items.at(0).memory, kibibytes(4));
  EXPECT_EQ(items.at(0).read_rate, BytesPerSecond{30});
  EXPECT_EQ(items.at(1).status, reports::Status::absent);
}

TEST_F(WatchSource, MeasuresAVersion1Cgroup) {
  options.watches = {{"db", WatchTarget::Kind::cgroup, "/db"}};
  const std::string io = "sys/fs/cgroup/blkio/db/blkio.throttle.io_service_bytes_recursive";
  write(io, "Total 0\n");
  sample();
  write(io, "8:0 Read 5\n8:0 Write 7\n8:0 Sync 12\n8:0 Total 12\nTotal 12\n");
  EXPECT_EQ(sample().items.at(0).write_rate, BytesPerSecond{7});
}

constexpr Instant at_second(double second) {
  return Instant{Seconds{second}};
}

TEST(Statsd, SumsEachKind) {
  statsd::Aggregator aggregator;
  aggregator.flush(at_second(0));
  aggregator.take(
      "c:1|c\r\nc:1|c|@0.25|#tag:x\n\ng:10|g\ng:+5|g\ng:-3|g\ns:ann|s\ns:bo|s\ns:ann|s\nt:10|ms\nt:30|h",
      at_second(1));
  reports::Statsd report = aggregator.flush(at_second(10));
  ASSERT_EQ(names_of(report.items), (Names{"c", "g", "s", "t"}));
  EXPECT_EQ(report.refused, 0U);
  EXPECT_EQ(report.items[0].value, 0.5);
  EXPECT_EQ(report.items[1].value, 12);
  EXPECT_EQ(report.items[2].value, 2);
  EXPECT_EQ(report.items[3].value, 20);
  EXPECT_EQ(report.items[3].maximum, 30);

  report = aggregator.flush(at_second(4000));
  EXPECT_EQ(report.items[0].value, 0);
  EXPECT_EQ(report.items[0].count, 5);
  EXPECT_EQ(report.items[1].value, 12);
  EXPECT_EQ(report.items[3].value, std::nullopt);
  EXPECT_TRUE(aggregator.flush(at_second(4010)).items.empty());
}

TEST(Statsd, RefusesMalformedLines) {
  for (const char* line : {"a", "a:1", ":1|c", "a:|c", "a:x|c", "a:1|q", "a:nan|g", "a:1e300|g", "a:1|c|@0",
                           "a:1|c|@2", "a b:1|c", "a\x1b:1|c", "\xff:1|c"}) {
    EXPECT_FALSE(statsd::parse_line(line)) << line;
  }
  EXPECT_TRUE(statsd::parse_line(std::string(statsd::longest_name, 'a') + ":1|c"));
  EXPECT_FALSE(statsd::parse_line(std::string(statsd::longest_name + 1, 'a') + ":1|c"));
}

TEST(Statsd, KeepsToItsLimits) {
  statsd::Aggregator aggregator;
  for (std::size_t name = 0; name <= statsd::most_names; ++name)
    aggregator.take(fmt::format("n{}:1|c", name), at_second(0));
  aggregator.take("n0:1|g", at_second(0));
  EXPECT_EQ(aggregator.flush(at_second(1)).refused, 2U);
  for (int line = 0; line <= statsd::most_lines_a_second; ++line) aggregator.take("n0:1|c", at_second(2));
  aggregator.take("n0:1|c", at_second(3));
  EXPECT_EQ(aggregator.flush(at_second(4)).refused, 3U);
}

TEST(Statsd, ReceivesOnLoopbackAlone) {
  const std::string port = std::to_string(test::free_port(test::Transport::udp));
  EXPECT_THROW(make_statsd_source({.statsd_listen = "0.0.0.0:" + port}), InputError);
  const std::unique_ptr<Source> source = make_statsd_source({.statsd_listen = "127.0.0.1:" + port});
  test::run({"bash", "-c", "printf 'queue:7|g' >/dev/udp/127.0.0.1/" + port});
  EXPECT_TRUE(test::eventually([&] {
    const auto report = std::get<reports::Statsd>(source->sample(system_clock().monotonic()).values);
    return report.items.size() == 1 && report.items[0].value == 7;
  }));
}

}  // namespace
}  // namespace blomers::subagents
