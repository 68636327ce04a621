// "blomers run" beside an identical one, without its terminal, and when a task fails.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "core/error.hpp"
#include "core/json.hpp"
#include "tests/system/dispatch/test_pool.hpp"
#include "wire/net/endpoint.hpp"

namespace blomers::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// The parameter says whether there is a scheduler.
class RunCommand : public testing::TestWithParam<bool> {
 protected:
  RunCommand() {
    if (GetParam()) pool_.emplace("local");
  }
  const UserFolder& user() const { return pool_ ? *pool_ : alone_; }
  std::string write_waiting_job() const {
    return user().write_job(fmt::format(
        R"(<task name="t"><command>echo t >>starts; exec 9>>lock; flock -s 9; {}; echo end</command></task>)",
        await_go));
  }
  [[nodiscard]] bool starts_reach(std::size_t count) const {
    return eventually([&] { return user().lines("starts").size() == count; });
  }
  /// It is not our child, so it may be a zombie for a while.
  static bool has_exited(const Json& pid) {
    return run({"grep", "--quiet", "^State:.[^Z]", "/proc/" + pid.dump() + "/status"}).status != 0;
  }

 private:
  UserFolder alone_;
  std::optional<TestPool> pool_;
};

TEST_P(RunCommand, TwoIdenticalRunsAreTwoJobsAndAKilledOneIsTakenUp) {
  const Words command = user().command_line({"run", write_waiting_job()});
  Process first(command);
  Process second(command);
  ASSERT_TRUE(starts_reach(2)) << first.errors() << second.errors();
  second.signal(SIGKILL);
  second.wait();
  Process third(command);
  third.await_log("go on from where they are");
  user().folder().write("go", "");
  EXPECT_EQ(first.wait(), 0) << first.errors();
  EXPECT_EQ(third.wait(), 0) << third.errors();
  EXPECT_EQ(first.output() + third.output(), "end\nend\n");
  EXPECT_EQ(user().lines("starts").size(), 2);
}

TEST_P(RunCommand, ADagGrowsAsItsNodesWriteFilesAndAKilledRunOfItIsTakenUp) {
  const ScratchFolder& folder = user().folder();
  folder.write("job.xml", "");  // `await_go` ends without it
  folder.write("split.sub", "shell = cp wanted parts; echo JOB inner sum.sub >sum.dag\nqueue");
  folder.write(
      "work.sub",
      fmt::format("shell = echo $(p) >>starts; {}; echo $(p) $(Cluster) >>results\nqueue p from parts",
                  await_go));
  folder.write("sum.sub",
               "shell = sort results | cut -c1 >sum; cut -c3- results | uniq >>clusters; rm results\nqueue");
  folder.write("all.dag",
               "JOB split split.sub\nJOB work work.sub\nSUBDAG EXTERNAL sum sum.dag\nPARENT split CHILD "
               "work\nPARENT work CHILD sum");
  folder.write("wanted", "a\n");
  const Words command = user().command_line({"run", "all.dag"});
  Process killed(command);
  ASSERT_TRUE(starts_reach(1)) << killed.errors();
  killed.signal(SIGKILL);
  killed.wait();
  Process resumed(command);
  resumed.await_log("go on from where they are");
  folder.write("go", "");
  ASSERT_EQ(resumed.wait(), 0) << resumed.errors();
  EXPECT_EQ(folder.read("starts") + folder.read("sum"), "a\na\n");

  // The first run's list is still there when the second is submitted.
  folder.write("wanted", "b\nc\n");
  const Outcome second = run(command);
  EXPECT_EQ(folder.read("sum"), "b\nc\n") << second.errors;
  const Words clusters = user().lines("clusters");
  EXPECT_TRUE(clusters.size() == 2 && clusters[0] != clusters[1]);

  folder.write("wanted", "");
  const Outcome third = run(command);
  EXPECT_EQ(third.status, 1);
  EXPECT_THAT(third.errors, HasSubstr("work.sub:2: the submit description queues nothing"));
}

TEST_P(RunCommand, CommandsAreQuietWhenTheirReaderHasGone) {
  ASSERT_EQ(
      user().blomers({"run", "-q", user().write_job(R"(<task name="t" command="seq 100000"/>)")}).status, 0);
  for (const Words& asked : {Words{"logs", "job"}, Words{"logs", "--json", "job"}, Words{"logs", "-l", "job"},
                             Words{"explain", "job"}}) {
    // The command starts only when a write to the pipe has failed.
    Words words{"sh", "-c",
                R"({ (trap '' PIPE; while echo; do sleep 0.01; done) 2>/dev/null; "$@"; } | true)", "sh"};
    for (const std::string& word : user().command_line(asked)) words.push_back(word);
    EXPECT_EQ(run(words).errors, "") << asked.front();
  }
}

TEST_P(RunCommand, ADetachedRunOutlivesItsTerminalAndEndsWithItsJob) {
  // The pipe's reader ends only when nothing holds it; then the session gets a hang-up.
  Words words{"setsid", "--wait", "sh", "-c", R"("$@" 3>&1 | cat; kill -HUP 0)", "sh"};
  for (const std::string& word : user().command_line({"run", "--detach", "--json", write_waiting_job()}))
    words.push_back(word);
  const Outcome outcome = run(words);
  const Json result = parse_json(outcome.output);
  EXPECT_THAT(outcome.errors, HasSubstr("blomers logs -f " + result.value("follow", "?")));
  EXPECT_EQ(result["jobs"][0]["name"], "job");
  ASSERT_TRUE(starts_reach(1));
  EXPECT_FALSE(has_exited(result["pid"]));
  user().folder().write("go", "");
  EXPECT_EQ(user().blomers({"wait", "job"}).status, 0);
  EXPECT_EQ(user().blomers({"logs", "job"}).output, "end\n");
  EXPECT_TRUE(eventually([&] { return has_exited(result["pid"]); }));
  EXPECT_THAT(read_file(result.value("log", ""), mebibytes(1)), HasSubstr("1 of 1 tasks done"));
}

TEST_P(RunCommand, ADetachedRunCanBeCancelledEvenAfterItWasKilled) {
  for (const bool killed : {false, true}) {
    if (killed && GetParam()) continue;  // a scheduler's job then waits for the user's next dispatcher
    const Outcome outcome = user().blomers({"run", "--detach", "--json", write_waiting_job()});
    ASSERT_EQ(outcome.status, 0) << outcome.errors;
    const Json pid = parse_json(outcome.output)["pid"];
    ASSERT_TRUE(eventually([&] { return user().is_locked("lock"); }));
    if (killed) ::kill(pid.get<pid_t>(), SIGKILL);
    ASSERT_TRUE(!killed || eventually([&] { return has_exited(pid); }));
    EXPECT_EQ(user().blomers({"cancel", "job"}).status, 0);
    EXPECT_TRUE(eventually([&] { return !user().is_locked("lock") && has_exited(pid); }));
  }
}

TEST_P(RunCommand, EachOfTwoIdenticalDetachedRunsCanBeReached) {
  Words jobs;
  for (std::size_t count = 1; count <= 2; ++count) {
    jobs.push_back(
        parse_json(user().blomers({"run", "--detach", "--json", write_waiting_job()}).output).at("follow"));
    ASSERT_TRUE(starts_reach(count));
  }
  EXPECT_EQ(user().blomers({"cancel", jobs[0]}).status, 0);
  EXPECT_EQ(user().blomers({"wait", jobs[0]}).status, 1);
  user().folder().write("go", "");
  EXPECT_EQ(user().blomers({"wait", jobs[1]}).status, 0);
  EXPECT_EQ(user().blomers({"logs", jobs[1]}).output, "end\n");
}

TEST_P(RunCommand, DetachingHidesNoErrorAndNoStatus) {
  EXPECT_EQ(user().blomers({"run", "--detach", "missing.xml"}).status, 2);
  const Outcome too_wide = user().blomers({"run", "--detach", "--cores", "9999", "-c", "true"});
  EXPECT_EQ(too_wide.status, 3);
  EXPECT_THAT(too_wide.errors, HasSubstr("9999 cores"));
  const Outcome refused =
      user().blomers({"run", "--detach",
                      user().write_job(R"(<task name="t" estimate="1h"><command>true</command></task>)",
                                       R"(name="job" class="guaranteed" deadline="+1m")")});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.errors, HasSubstr("nothing was queued"));
  const Outcome no_spool = user().blomers({"run", "--detach", "--spool", "job.xml/spool", "-c", "true"});
  EXPECT_EQ(no_spool.status, 1);
  EXPECT_THAT(no_spool.errors, HasSubstr("job.xml/spool"));
}

TEST_P(RunCommand, AFailureNamesItsSweepsValuesAndIsExplained) {
  const Outcome outcome =
      user().blomers({"run", "--name", "job", "--values", "SIZE=small large", "--range", "N=7..7", "-c",
                      R"(test "$SIZE" = small || { seq 1001 1100 >&2; echo no room >&2; exit 3; })"});
  EXPECT_EQ(outcome.status, 1);
  const auto names_the_failure = AllOf(HasSubstr("task[1] (N=7, SIZE=large)"), HasSubstr("status 3"));
  EXPECT_THAT(outcome.errors, names_the_failure);
  EXPECT_THAT(user().blomers({"logs", "-l", "job"}).output, names_the_failure);
  EXPECT_THAT(user().blomers({"explain", "job"}).output,
              AllOf(names_the_failure, HasSubstr("no room"), testing::Not(HasSubstr("1001\n"))));
}

INSTANTIATE_TEST_SUITE_P(Everywhere, RunCommand, testing::Bool(),
                         [](const auto& each) { return each.param ? "WithAScheduler" : "Alone"; });

TEST(FailedJob, IsExplainedWithTheErrorsThatItWroteOverSsh) {
  const TestPool pool("ssh");
  ASSERT_EQ(run(pool.dispatching({"run", "--name", "job", "-c", "seq 100000 >&2; echo no room >&2; exit 3"}))
                .status,
            1);
  const Outcome outcome =
      pool.blomers({"explain", "--json", "job", "--ssh-config", pool.engine_folder() / "ssh_config"});
  const Json reason = parse_json(outcome.output)["reasons"][0];
  EXPECT_EQ(reason["numbers"]["exit"], 3);
  ASSERT_EQ(reason["errors"].size(), 10) << outcome.errors;
  EXPECT_EQ(reason["errors"].back(), "no room");
}

TEST(FailedJob, ShowsOthersItsTaskAndStatusButNoValues) {
  TestPool pool("local");
  ASSERT_EQ(
      pool.blomers({"run", "--name", "job", "--values", "KEY=hidden", "-c", "echo $KEY >&2; exit 3"}).status,
      1);
  const auto as_reader = [&](const Words& words) {
    Words command{"env", "BLOMERS_TOKEN=", program_path("blomers"), "--server", pool.scheduler().address()};
    command.insert(command.end(), words.begin(), words.end());
    return run(command).output;
  };
  const auto public_part =
      AllOf(HasSubstr("task[0]"), HasSubstr("status 3"), testing::Not(HasSubstr("hidden")));
  EXPECT_THAT(as_reader({"explain", "job"}), public_part);
  EXPECT_THAT(as_reader({"logs", "--json", "job"}), public_part);
}

/// Stands in for the process that has the latest private scheduler. It answers the lookup of a job, and ends
/// when it is asked for anything else.
class EndingScheduler {
 public:
  explicit EndingScheduler(const UserFolder& user) {
    namespace fs = std::filesystem;
    const auto used = [](const fs::path& folder) { return fs::last_write_time(folder / "jobs.json"); };
    const fs::directory_iterator runs(user.folder() / "state/blomers/runs");
    const fs::path folder = std::ranges::max(std::vector<fs::path>(begin(runs), end(runs)), {}, used);
    claim_ = claim_state_folder(folder);
    fs::remove(folder / "control.sock");
    const wire::SocketAddress address =
        wire::resolve(wire::Endpoint::unix_socket(folder / "control.sock")).front();
    if (::bind(listener_.get(), address.get(), address.size) != 0 || ::listen(listener_.get(), 8) != 0)
      throw_errno("cannot listen");
  }

  /// `at_once`: without waiting for a second request.
  void answer_and_end(bool at_once) {
    const FileDescriptor peer(::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    const auto next_request = [&] {
      std::string line;
      for (char byte = 0; ::read(peer.get(), &byte, 1) == 1 && byte != '\n';) line += byte;
      return parse_json(line);
    };
    write_all(
        peer.get(),
        dump_json({{"jsonrpc", "2.0"}, {"id", next_request().at("id")}, {"result", {{"id", 1}}}}) + '\n');
    if (!at_once) next_request();
    listener_ = {};
    claim_ = {};
  }

 private:
  FileDescriptor claim_;
  FileDescriptor listener_{::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)};
};

TEST(RunAlone, AChangeTakesOverFromAProcessThatEndsInMidCall) {
  for (const std::string verb : {"hold", "release", "retry"}) {
    const UserFolder user;
    const std::string task = R"(<task name="t"><command>test -e mended</command></task>)";
    if (verb == "retry") {
      ASSERT_EQ(user.blomers({"run", user.write_job(task)}).status, 1);
    } else {
      Process(user.command_line({"run", user.write_job(task, R"(name="job" start="+1h")")}))
          .await_log("tasks done");
    }
    user.folder().write("mended", "");
    EndingScheduler other(user);
    Process change(user.command_line({verb, "job"}));
    other.answer_and_end(verb == "retry");  // whose next step is a dispatcher's connection
    EXPECT_EQ(change.wait(), 0) << verb << ": " << change.errors();
  }
}

}  // namespace
}  // namespace blomers::test
