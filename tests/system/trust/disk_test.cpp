// A full disk and a read-only one: a clear refusal, then recovery.
#include <fmt/core.h>

#include "tests/system/trust/site.hpp"

namespace blomers::test {
namespace {

/// A state folder on a small tmpfs, in a mount namespace of its own.
class SmallDisk : public testing::Test {
 protected:
  SmallDisk() { holder_.await_log("mounted"); }

  Words inside(const Words& command) const {
    return Words{"nsenter", "--target", std::to_string(holder_.id()),
                 "--user",  "--mount",  "--preserve-credentials"} +
           command;
  }
  Outcome shell(const std::string& script) const { return run(inside({"sh", "-c", script, folder_.path()})); }
  void fill() const {
    ASSERT_THAT(shell(R"(LC_ALL=C cat /dev/zero >>"$0/filler")").errors, HasSubstr("No space"));
  }
  void make_room() const { ASSERT_EQ(shell(R"(rm "$0/filler")").status, 0); }

  Words service(const std::string& program, const Words& flags = {}) const {
    return inside(Words{program_path(program), "--listen", "127.0.0.1:0", "--state-dir", folder_.path()} +
                  flags);
  }
  std::string socket() const {
    return fmt::format("/proc/{}/root{}", holder_.id(), folder_ / "control.sock");
  }

 private:
  ScratchFolder folder_;
  Process holder_{{"unshare", "-rm", "sh", "-c",
                   R"(mount -t tmpfs -o size=4m small "$0" && echo mounted >&2 && exec sleep 3600)",
                   folder_.path()}};
};

TEST_F(SmallDisk, AFullOneMakesTheSchedulerRefuseChangesUntilThereIsRoom) {
  std::optional<Process> scheduler(service("blomers-scheduler"));
  std::string health = "http://" + scheduler->await_log("listening on ") + "/healthz";
  wire::Client client(socket());
  client.call("jobs.submit", waiting_job("a"));
  fill();
  EXPECT_THAT(refusal_of(client, "jobs.submit", waiting_job("b")),
              testing::MatchesRegex("-32003 .*the disk is full; nothing was changed"));
  EXPECT_THAT(refusal_of(client, "jobs.cancel", {{"job", "a"}}), HasSubstr("the disk is full"));
  EXPECT_THAT(refusal_of(client, "tokens.create", {{"user", "ada"}}), HasSubstr("the disk is full"));
  EXPECT_THAT(fetch(health), HasSubstr("503"));
  EXPECT_EQ(job_names(client), Words{"a"});

  make_room();
  EXPECT_TRUE(eventually([&] { return fetch(health) == "200 ok\n"; }));
  client.call("jobs.submit", waiting_job("b"));

  // It comes back from a crash even while the disk is full.
  fill();
  scheduler.emplace(service("blomers-scheduler"));
  scheduler->await_log("listening on ");
  wire::Client again(socket());
  EXPECT_EQ(job_names(again), (Words{"a", "b"}));
  EXPECT_EQ(again.call("jobs.list", {{"finished", 0}})["jobs"].size(), 2U);
  make_room();
  EXPECT_EQ(refusal_of(again, "jobs.submit", waiting_job("c")), "accepted");
}

/// A disk that turns read-only fails the writes to open files. So does a limit on their size, which needs no
/// broken disk.
TEST(FailingWrites, MakeTheSchedulerRefuseChangesUntilTheyWorkAgain) {
  const ScratchFolder state;
  // Its log goes through a pipe, which the limit spares.
  Process scheduler({"bash", "-c", R"(trap '' XFSZ && exec "$@" 2> >(cat >&2))", "-",
                     program_path("blomers-scheduler"), "--listen", "127.0.0.1:0", "--state-dir",
                     state.path()});
  const std::string health = "http://" + scheduler.await_log("listening on ") + "/healthz";
  const auto limit_files_to = [&](const std::string& size) {
    return run({"prlimit", "--pid", std::to_string(scheduler.id()), "--fsize=" + size + ':'}).status;
  };
  wire::Client client(state / "control.sock");
  client.call("jobs.submit", waiting_job("a"));
  ASSERT_EQ(limit_files_to("0"), 0);
  EXPECT_THAT(refusal_of(client, "jobs.submit", waiting_job("b")),
              testing::MatchesRegex("-32003 .*I/O error.*; nothing was changed"));
  EXPECT_THAT(fetch(health), HasSubstr("503"));
  EXPECT_EQ(job_names(client), Words{"a"});
  ASSERT_EQ(limit_files_to("unlimited"), 0);
  client.call("jobs.submit", waiting_job("b"));
  EXPECT_EQ(job_names(client), (Words{"a", "b"}));
  EXPECT_EQ(fetch(health), "200 ok\n");
}

TEST_F(SmallDisk, AReadOnlyOneIsRefusedAtTheStartAndNothingIsLost) {
  std::optional<Process> scheduler(service("blomers-scheduler"));
  scheduler->await_log("listening on ");
  wire::Client(socket()).call("jobs.submit", waiting_job("a"));
  scheduler.reset();
  ASSERT_EQ(shell(R"(mount -o remount,bind,ro "$0")").status, 0);
  for (const char* program : {"blomers-scheduler", "blomers-agent"}) {
    const Outcome refused = run(service(program));
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.errors, HasSubstr("Read-only file system"));
  }
  ASSERT_EQ(shell(R"(mount -o remount,bind,rw "$0")").status, 0);
  scheduler.emplace(service("blomers-scheduler"));
  scheduler->await_log("listening on ");
  wire::Client client(socket());
  EXPECT_EQ(job_names(client), Words{"a"});
}

TEST_F(SmallDisk, AnAgentRefusesAChangeThatItCannotKeep) {
  Process agent(service("blomers-agent", {"--resources", "memory"}));
  agent.await_log("listening on ");
  wire::Client client(socket());
  const Json change{{"settings", {{"site", "lyon"}}}};
  fill();
  EXPECT_THAT(refusal_of(client, "settings.set", change), HasSubstr("No space"));
  make_room();
  // The kernel remounts nothing that has files open for writing, so a read-only view is laid over it.
  ASSERT_EQ(shell(R"(mount -o bind,ro "$0" "$0")").status, 0);
  EXPECT_THAT(refusal_of(client, "settings.set", change), HasSubstr("Read-only"));
  EXPECT_EQ(client.call("settings.get")["settings"]["site"], "");
  EXPECT_EQ(client.call("snapshot")["resources"]["memory"]["status"], "ok");
  ASSERT_EQ(shell(R"(umount -l "$0")").status, 0);
  EXPECT_EQ(refusal_of(client, "settings.set", change), "accepted");
}

}  // namespace
}  // namespace blomers::test
