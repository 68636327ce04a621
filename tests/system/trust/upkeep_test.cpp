// Pruning, backups, and what systemd is told.
#include <sys/socket.h>

#include <csignal>

#include "tests/system/trust/site.hpp"
#include "wire/access/profile.hpp"

namespace blomers::test {
namespace {

void restore(RunningService& service, const std::string& backup) {
  service.kill();
  std::filesystem::remove_all(service.state_dir());
  const Outcome restored = service.blomers({"restore", backup, "--state-dir", service.state_dir()});
  ASSERT_EQ(restored.status, 0) << restored.errors;
  service.start();
}

TEST(Upkeep, FinishedJobsAndOldAuditEntriesArePruned) {
  const ScratchFolder folder;
  const RunningScheduler scheduler(
      {"--config", folder.write("scheduler.toml", "keep_jobs = '1s'\nkeep_audit = '1s'\n")});
  wire::Client client(scheduler.socket());
  for (const char* name : {"kept", "old"}) client.call("jobs.submit", waiting_job(name));
  client.call("jobs.cancel", {{"job", "old"}});
  EXPECT_TRUE(eventually(
      [&] { return job_names(client) == Words{"kept"} && client.call("audit.list")["entries"].empty(); }));
}

TEST(Upkeep, BackupsOfRunningServicesRestoreJobsNodesTokensAndHistory) {
  RunningScheduler scheduler;
  Machine n1("n1");
  ASSERT_EQ(n1.join(invite_node(scheduler)).status, 0);
  const Json id = scheduler.node("n1")["id"];
  const std::string token = scheduler.call("tokens.create", {{"user", "ada"}})["token"];
  scheduler.call("jobs.submit", waiting_job("before"));
  const Json query{
      {"series", {"memory.used"}}, {"to", unix_seconds(system_clock().utc())}, {"resolution", 0.1}};
  const Json history = n1.call("history", query)["series"];
  ASSERT_FALSE(history[0]["points"].empty());
  n1.call("settings.set", {{"settings", {{"site", "lyon"}}}});
  n1.call("series.list");  // answered after the save that the change began

  const ScratchFolder backups;
  ASSERT_EQ(scheduler.blomers({"backup", backups / "scheduler"}).status, 0);
  ASSERT_EQ(scheduler.blomers({"backup", backups / "n1", "--state-dir", n1.state_dir()}).status, 0);
  EXPECT_EQ(scheduler.blomers({"backup", backups / "n1"}).status, 2);
  scheduler.call("jobs.submit", waiting_job("after"));
  restore(scheduler, backups / "scheduler");
  restore(n1, backups / "n1");

  wire::Client ada(wire::scheduler_target(scheduler.address(), token));
  EXPECT_EQ(job_names(ada), Words{"before"});
  ASSERT_TRUE(scheduler.node_becomes("n1", "ok"));
  EXPECT_EQ(scheduler.node("n1")["id"], id);
  EXPECT_EQ(scheduler.node("n1")["site"], "lyon");
  EXPECT_EQ(n1.call("history", query)["series"], history);
}

TEST(Upkeep, BothServicesTellSystemdThatTheyAreReadyAliveAndStopping) {
  for (const char* program : {"blomers-agent", "blomers-scheduler"}) {
    const ScratchFolder folder;
    const FileDescriptor systemd(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    const wire::SocketAddress address = wire::resolve(wire::Endpoint::unix_socket(folder / "notify")).front();
    ASSERT_EQ(::bind(systemd.get(), address.get(), address.size), 0);
    const auto hears = [&](std::string_view state) {
      return eventually([&] {
        std::array<char, 64> text{};
        while (::recv(systemd.get(), text.data(), text.size() - 1, MSG_DONTWAIT) > 0) {
          if (std::string_view(text.data()).starts_with(state)) return true;
        }
        return false;
      });
    };
    Process service({program_path(program), "--listen", "127.0.0.1:0", "--state-dir", folder / "state"},
                    {{"NOTIFY_SOCKET=" + folder / "notify", "WATCHDOG_USEC=300000"}});
    ASSERT_TRUE(hears("READY=1"));
    EXPECT_NO_THROW(wire::Client(folder / "state/control.sock").call("nodes.list"));
    service.signal(SIGHUP);
    EXPECT_TRUE(hears("WATCHDOG=1") && hears("WATCHDOG=1"));
    service.signal(SIGTERM);
    EXPECT_TRUE(hears("STOPPING=1"));
    EXPECT_EQ(service.wait(), 0);
  }
}

}  // namespace
}  // namespace blomers::test
