// The real program. A busy machine may hold a load back, so only what cannot depend on that is checked.
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>
#include <fstream>

#include "core/json.hpp"
#include "tests/support/folder.hpp"
#include "tests/support/process.hpp"
#include "wire/net/listener.hpp"

namespace blomers::test {
namespace {

using testing::HasSubstr;

std::vector<std::string> load_with(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {program_path("blomers"), "load", "--json"});
  return arguments;
}

double children_cpu_seconds() {
  rusage usage{};
  ::getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         1e-6 * static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

Bytes resident_size(pid_t process) {
  std::int64_t pages = 0;
  std::ifstream("/proc/" + std::to_string(process) + "/statm") >> pages >> pages;
  return {pages * ::sysconf(_SC_PAGESIZE)};
}

TEST(LoadCommand, UsesTheProcessorTimeThatItReports) {
  const double before = children_cpu_seconds();
  const Outcome outcome = run(load_with({"--cpu", "0.3 cores", "--duration", "2s"}));
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  const Json result = parse_json(outcome.output);
  const double reached = result["resources"]["cpu"]["reached"];
  EXPECT_GE(result["duration"], 2);
  EXPECT_GT(reached, 0);
  EXPECT_LT(reached, 0.32);
  EXPECT_GE(children_cpu_seconds() - before, 2 * reached - 0.01);
}

TEST(LoadCommand, GivesAllBackOnASignal) {
  const ScratchFolder folder;
  for (const int signal : {SIGINT, SIGTERM, SIGKILL}) {
    Process load(load_with({"--memory", "96MiB", "--disk", "100KB/s", "--disk-space", "4MiB", "--network",
                            "1MB/s", "--folder", folder.path(), "--duration", "1h"}));
    ASSERT_TRUE(eventually([&] { return resident_size(load.id()) > mebibytes(96); }));
    load.signal(signal);
    EXPECT_EQ(load.wait(), signal == SIGKILL ? 128 + SIGKILL : 1);
    EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
    if (signal == SIGKILL) continue;
    EXPECT_EQ(parse_json(load.output())["interrupted"], true);
  }
}

TEST(LoadCommand, ReplaysATraceToAReceiver) {
  const ScratchFolder folder;
  const std::string trace = folder.write(
      "day.csv", "\xEF\xBB\xBFtimestamp,value\r\n2027-01-01 00:00,100\r\n2027-01-01 01:00,20\r\n");
  Process receiver(load_with({"--receive", "127.0.0.1:0"}));
  const Outcome sender = run(load_with({"--network", "1MB/s", "--to", receiver.await_log("listening on "),
                                        "--trace", trace, "--period", "2s"}));
  ASSERT_EQ(sender.status, 0) << sender.errors;
  const double reached = parse_json(sender.output)["resources"]["network"]["reached"];
  EXPECT_LT(reached, 0.8e6);
  EXPECT_EQ(receiver.stop(), 0);
  const double received = parse_json(receiver.output())["received_bytes"];
  EXPECT_GT(received, 0);
  EXPECT_LE(received, 2 * reached + 1);
}

TEST(LoadCommand, SendsNothingToAnotherService) {
  wire::EventLoop loop;
  const wire::Endpoint any{.host = "127.0.0.1"};
  FileDescriptor accepted;
  const wire::Listener listener(
      loop, any, wire::resolve(any).front(),
      [&](FileDescriptor socket, const wire::Credentials&) { accepted = std::move(socket); });
  Process load(load_with({"--network", "1MB/s", "--to", listener.endpoint().to_string()}));
  loop.run_until([&] { return static_cast<bool>(accepted); });
  write_all(accepted.get(), "220 some other service is ready\r\n");
  EXPECT_EQ(load.wait(), 1);
  EXPECT_THAT(load.errors(), HasSubstr("is not a receiver"));
  char byte = 0;
  EXPECT_LE(::recv(accepted.get(), &byte, 1, 0), 0);
}

TEST(LoadCommand, RefusesWhatItCannotOrMustNotDo) {
  const ScratchFolder folder;
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{}, "say what to load"},
      {{"--cpu", "50"}, "such as 50%"},
      {{"--cpu", "150%"}, "up to 100"},
      {{"--memory", "100%"}, "nine tenths"},
      {{"--disk-space", "900000TiB", "--folder", folder.path()}, "nine tenths"},
      {{"--disk", "1MB/s", "--folder", folder / "missing"}, "cannot write in"},
      {{"--cpu", "1%", "--trace",
        folder.write("high.csv", "timestamp,value\n2027-01-01,5\n2027-01-02,250\n")},
       "250 at"}};
  for (const auto& [arguments, cause] : cases) {
    const Outcome outcome = run(load_with(arguments));
    EXPECT_EQ(outcome.status, 2) << cause;
    EXPECT_THAT(outcome.errors, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace blomers::test
