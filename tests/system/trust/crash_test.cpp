// What was acknowledged survives kill -9, and counts once.
#include <fmt/core.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "core/random.hpp"
#include "db/scheduler/schema.hpp"
#include "tests/support/peer/raw_peer.hpp"
#include "tests/system/trust/site.hpp"

namespace blomers::test {
namespace {

/// Starts and kills `command` 200 times. Most kills come soon after one of the `acknowledged` changes,
/// and every fourth while it is still starting.
void kill_at_random(
    const Words& command, const std::atomic<int>& acknowledged,
    const std::function<void()>& when_up = [] {}) {
  Random random(1);
  Seconds start_up{0.02};
  for (int round = 0; round < 200; ++round) {
    const Instant began = system_clock().monotonic();
    Process service(command);
    if (round % 4 == 0) {
      std::this_thread::sleep_for(start_up * random.unit());
    } else {
      const int before = acknowledged;
      service.await_log("listening on ");
      start_up = system_clock().monotonic() - began;
      when_up();
      ASSERT_TRUE(eventually([&] { return acknowledged > before; })) << service.errors();
      std::this_thread::sleep_for(Seconds{0.005} * random.unit());
    }
    service.signal(SIGKILL);
    ASSERT_EQ(service.wait(), 128 + SIGKILL) << service.errors();
    ASSERT_THAT(service.errors(), Not(HasSubstr("error")));
  }
}

/// Calls until it gets an answer, as a client does that cannot know whether its request arrived.
void insist(const std::string& socket, std::string_view method, const Json& params) {
  const auto answered = [&] {
    try {
      wire::Client(socket).call(method, params, patience);
    } catch (const wire::RpcError& error) {
      if (error.fault() == wire::Fault::unavailable) return false;
      ADD_FAILURE() << error.what();
    } catch (const InputError& error) {
      ADD_FAILURE() << error.what();
    }
    return true;
  };
  const Instant deadline = system_clock().monotonic() + patience;
  while (!answered()) {
    ASSERT_LT(system_clock().monotonic(), deadline);
    std::this_thread::sleep_for(Seconds{0.005});
  }
}

TEST(Crashes, TheSchedulerLosesAndDoublesNoJob) {
  const RunningAgent agent("n1");
  const ScratchFolder state;
  const std::string socket = state / "control.sock";
  const Words command{program_path("blomers-scheduler"),
                      "--listen",
                      "127.0.0.1:0",
                      "--state-dir",
                      state.path(),
                      "--agent",
                      agent.address()};
  std::atomic<int> submitted = 0;
  const auto submit = [&](const std::stop_token& stop, const std::string& prefix, Words* names) {
    while (!stop.stop_requested()) {
      const std::string& name = names->emplace_back(fmt::format("{}{}", prefix, names->size()));
      insist(socket, "jobs.submit", waiting_job(name));
      ++submitted;
      // A long queue would make each start slow.
      if (names->size() % 50 != 0) insist(socket, "jobs.cancel", {{"job", name}});
    }
  };
  Words ours;
  Words theirs;
  std::jthread first(submit, "a", &ours);
  std::jthread second(submit, "b", &theirs);
  kill_at_random(command, submitted);
  Process last(command);
  first = {};
  second = {};

  last.await_log("listening on ");
  Words acknowledged = ours + theirs;
  std::ranges::sort(acknowledged);
  wire::Client client(socket);
  EXPECT_EQ(job_names(client), acknowledged);
  EXPECT_EQ(client.call("jobs.list", {{"finished", 0}})["jobs"].size(),
            ours.size() / 50 + theirs.size() / 50);
  ASSERT_EQ(last.stop(), 0);
  db::Database database(state / db::scheduler_file_name, db::scheduler_schema(), db::Durability::each_commit);
  db::Statement verdict = database.query("PRAGMA integrity_check");
  ASSERT_TRUE(verdict.next());
  EXPECT_EQ(verdict.text(0), "ok");
}

TEST(Crashes, TheAgentKeepsItsIdItsSettingsAndItsHistory) {
  const FakeMachine machine(4, gibibytes(16));
  const ScratchFolder state;
  const std::string socket = state / "control.sock";
  const Words command{program_path("blomers-agent"),
                      "--listen",
                      "127.0.0.1:0",
                      "--state-dir",
                      state.path(),
                      "--root",
                      machine.root(),
                      "--resources",
                      "memory,software",
                      "--interval",
                      "0.1s",
                      "--set",
                      "reports.samples=1"};
  std::atomic<int> changes = 0;
  // Each change also makes the agent write its history.
  const auto change = [&] {
    insist(socket, "settings.set", {{"settings", {{"reports.keep", 11 + changes}}}});
    ++changes;
  };
  std::optional<Json> id;
  int samples = 0;
  const auto check_then_load = [&] {
    wire::Client client(socket);
    EXPECT_EQ(client.call("snapshot")["id"], id.value_or(client.call("snapshot")["id"]));
    id = client.call("snapshot")["id"];
    const int kept = std::stoi(client.call("settings.get")["settings"].value("reports.keep", ""));
    EXPECT_THAT(kept - 10 - changes, testing::AnyOf(0, 1));
    const Json history = client.call("history", {{"series", {"memory.used"}}, {"points", 2}});
    samples = 0;
    for (const Json& point : history["series"][0]["points"]) samples += point.value("count", 0);
    change();
    // These are under way when the kill comes.
    RawPeer(socket).send(repeated(
        request_line("settings.set", dump_json({{"settings", {{"reports.keep", 11 + changes}}}})), 20));
  };
  kill_at_random(command, changes, check_then_load);
  EXPECT_GT(samples, 20);
  for (const auto& entry : std::filesystem::directory_iterator(state.path()))
    EXPECT_THAT(entry.path().string(), Not(HasSubstr("damaged")));
}

TEST(Crashes, ASubmissionThatIsRetriedAfterALostReplyCountsOnce) {
  RunningScheduler scheduler;
  RawPeer(scheduler.socket()).send(request_line("jobs.submit", dump_json(waiting_job("a"))));
  ASSERT_TRUE(eventually([&] { return scheduler.job_state("a") == "queued"; }));
  const Json first = scheduler.call("jobs.submit", waiting_job("a"));
  scheduler.call("jobs.cancel", {{"job", "a"}});
  scheduler.kill();
  scheduler.start();
  EXPECT_EQ(scheduler.call("jobs.submit", waiting_job("a"))["jobs"][0]["id"], first["jobs"][0]["id"]);

  // Both copies of this one arrive before either is on disk.
  RawPeer impatient(scheduler.socket());
  impatient.send(repeated(request_line("jobs.submit", dump_json(waiting_job("b"))), 2));
  EXPECT_EQ(impatient.line(), impatient.line());
  wire::Client client(scheduler.socket());
  EXPECT_EQ(job_names(client), (Words{"a", "b"}));
}

}  // namespace
}  // namespace blomers::test
