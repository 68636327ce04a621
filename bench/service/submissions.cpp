// Durable submissions a second, beside what the disk itself can do.
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <future>

#include "bench/service/measures.hpp"
#include "core/json.hpp"

namespace blomers::bench {
namespace {

double syncs_per_second(const std::string& path) {
  constexpr int syncs = 500;
  const FileDescriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  const std::string page(4096, 'x');
  const auto append = [&] {
    for (int i = 0; i < syncs; ++i) {
      if (!write_all(file.get(), page) || ::fdatasync(file.get()) != 0) throw_errno("cannot write " + path);
    }
  };
  return syncs / time_of(append).count();
}

}  // namespace

double submissions_per_second(int clients, int count, bool with_standby) {
  const test::RunningAgent agent("n1", 64);
  test::RunningScheduler scheduler({"--agent", agent.address()});
  if (!scheduler.node_becomes("n1", "ok")) throw Error("the node did not become usable");
  std::optional<test::RunningScheduler> standby;
  if (with_standby) {
    standby.emplace(standby_flags(scheduler));
    await_standby(scheduler);
  }
  const auto submit = [&](int first) {
    test::RawPeer client(scheduler.socket());
    for (int i = first; i < count; i += clients) {
      const std::string params = fmt::format(
          R"({{"key":"{0}","jobs":[{{"name":"j{0}","tasks":[{{"name":"t","estimate":"1h","memory":"100MiB"}}]}}]}})",
          i);
      time_to_answer(client, test::request_line("jobs.submit", params));
    }
  };
  const Seconds span = time_of([&] {
    std::vector<std::future<void>> submitters(clients);
    for (int i = 0; i < clients; ++i) submitters[i] = std::async(std::launch::async, submit, i);
    for (std::future<void>& submitter : submitters) submitter.get();
  });
  scheduler.kill();
  if (!standby) scheduler.start();
  if (std::ssize((standby ? *standby : scheduler).call("jobs.list")["jobs"]) != count)
    throw Error("acknowledged jobs are missing after kill -9");
  return count / span.count();
}

void measure_submissions(int count) {
  fmt::print("{} durable submissions of one job each\n", count);
  print_row("  bare appends with fdatasync, a second", syncs_per_second(test::ScratchFolder() / "appended"));
  print_row("  from one client, a second", submissions_per_second(1, count, false), "1000");
  print_row("  from 16 clients, a second", submissions_per_second(16, count, false), "1000");
}

}  // namespace blomers::bench
