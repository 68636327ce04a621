// A pair with no etcd, on one machine.
#include <fmt/core.h>

#include <csignal>
#include <future>

#include "db/scheduler/schema.hpp"
#include "tests/system/standby/pair.hpp"

namespace blomers::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// So long that a busy machine never makes the primary go on alone.
constexpr const char* patient = "timeout = '20s'";
constexpr const char* impatient = "timeout = '1s'";

bool has_standby_alert(const Head& primary) {
  const Json listed = primary.call("alerts.list");
  return std::ranges::any_of(listed.at("alerts"), [](const Json& alert) {
    return alert.at("rule") == "standby-lost" && alert.at("state") == "firing";
  });
}

TEST(Promotion, KeepsTheJobsAndKeysOfAPrimaryWhoseDiskIsGone) {
  Pair pair({}, patient);
  auto& [first, second] = pair.heads;
  first.call("jobs.submit", queued_job("before"));
  first.call("authority.rotate");
  pair.start_standby();
  first.call("authority.rotate");
  const std::string token = pair.new_token();
  first.call("jobs.submit", queued_job("after"));
  ASSERT_EQ(pair.blomers(first.address(), {"jobs"}, token).status, 0);
  EXPECT_THAT(pair.blomers(first.socket(), {"doctor", "scheduler"}).output, HasSubstr("is in step"));
  first.kill();
  std::filesystem::remove_all(first.state_dir());

  EXPECT_THAT(second.job_names(), ElementsAre("after", "before"));
  EXPECT_THAT(pair.blomers(first.address(), {"jobs"}, token).output, HasSubstr("after"));
  EXPECT_THAT([&head = second] { head.call("jobs.submit", queued_job("refused")); },
              testing::ThrowsMessage<wire::RpcError>(HasSubstr("blomers promote")));
  EXPECT_THAT(pair.blomers(second.socket(), {"doctor", "scheduler"}).output, HasSubstr("is lost"));

  const Outcome promoted = pair.blomers(second.socket(), {"promote"});
  EXPECT_EQ(promoted.output, second.address() + " is now the primary.\n");
  EXPECT_EQ(promoted.errors, "");
  EXPECT_EQ(pair.blomers(first.address(), {"submit", "--name", "last", "--", "true"}, token).status, 0);
  EXPECT_THAT(second.job_names(), ElementsAre("after", "before", "last"));

  first.start({"--standby-of", second.socket()});
  EXPECT_EQ(&pair.await_in_step(), &second);
}

TEST(Promotion, NothingIsAcknowledgedOrOrderedUntilTheStandbyHasIt) {
  Pair pair({}, patient);
  auto& [first, second] = pair.heads;
  pair.start_standby();
  pair.start_node();
  first.call("jobs.submit", pair.marking_job("warm-up", ""));
  ASSERT_TRUE(eventually([&] { return pair.marks().size() == 1; }));
  second.process().signal(SIGSTOP);
  auto answer = std::async(std::launch::async,
                           [&] { return pair.heads[0].call("jobs.submit", pair.marking_job("held", "")); });
  EXPECT_EQ(answer.wait_for(Seconds{1.5}), std::future_status::timeout);
  EXPECT_EQ(pair.marks().size(), 1U);
  second.process().signal(SIGCONT);
  EXPECT_TRUE(answer.get().contains("jobs"));
  EXPECT_TRUE(eventually([&] { return pair.marks().size() == 2; }));
}

TEST(Promotion, APrimaryGoesOnAloneWithAnAlertAndItsStandbyCatchesUp) {
  Pair pair({}, impatient);
  auto& [first, second] = pair.heads;
  pair.start_standby();
  second.process().signal(SIGSTOP);
  first.call("jobs.submit", queued_job("alone"));
  EXPECT_TRUE(eventually([&] { return has_standby_alert(pair.heads[0]); }));
  EXPECT_THAT(pair.blomers(first.socket(), {"standby"}).output, HasSubstr("serving alone"));
  EXPECT_EQ(pair.blomers(first.socket(), {"doctor", "scheduler"}).status, 1);
  second.process().signal(SIGCONT);
  pair.await_in_step();
  EXPECT_TRUE(eventually([&] { return !has_standby_alert(pair.heads[0]); }));
  first.kill();
  EXPECT_THAT(second.job_names(), ElementsAre("alone"));
}

TEST(Promotion, OneThatIsBehindNeedsForceAndTheFormerPrimarysStateIsKept) {
  Pair pair({}, impatient);
  auto& [first, second] = pair.heads;
  pair.start_standby();
  second.process().signal(SIGSTOP);
  first.call("jobs.submit", queued_job("under-way"));
  first.call("jobs.submit", queued_job("only-on-the-first"));
  first.kill();
  second.process().signal(SIGCONT);
  const Outcome refused = pair.blomers(second.socket(), {"promote"});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.errors, testing::AllOf(HasSubstr("behind"), HasSubstr("--force")));
  EXPECT_THAT(pair.blomers(second.socket(), {"promote", "--force"}).errors, HasSubstr("would be lost"));

  first.start();
  EXPECT_EQ(&pair.await_in_step(), &second);
  EXPECT_THAT(second.job_names(), testing::Not(testing::Contains("only-on-the-first")));
  EXPECT_TRUE(eventually([&] {
    return pair.blomers(pair.heads[1].socket(), {"standby"}).output.find("/replaced-") != std::string::npos;
  }));
}

TEST(Promotion, APausedPrimaryWakesAsTheStandbyAndRunningTasksGoOn) {
  Pair pair({}, patient);
  auto& [first, second] = pair.heads;
  pair.start_node();
  pair.start_standby();
  first.call("jobs.submit", pair.marking_job("running", "until [ -e go ]; do sleep 0.1; done"));
  ASSERT_TRUE(eventually([&] { return pair.marks().size() == 1; }));
  wire::Client stale(first.socket());
  first.process().signal(SIGSTOP);
  auto late =
      std::async(std::launch::async, [&] { return stale.call("jobs.submit", queued_job("late"), patience); });
  ASSERT_EQ(pair.blomers(second.socket(), {"promote"}).status, 0);

  pair.folder.write("go", "");
  second.call("jobs.submit", pair.marking_job("next", ""));
  EXPECT_EQ(pair.blomers(second.socket(), {"wait", "running", "next"}).status, 0);
  EXPECT_THAT(pair.marks(), ElementsAre("running", "next"));
  const auto attempt_of = [&](const char* job) {
    return pair.heads[1]
        .call("jobs.get", {{"job", job}})
        .at("attempts")
        .at(0)
        .at("attempt")
        .get<std::int64_t>();
  };
  EXPECT_GT(attempt_of("next"), attempt_of("running") + 1000)
      << "it must pass any that the first may still give";
  first.process().signal(SIGCONT);
  EXPECT_THROW(late.get(), wire::RpcError);
  EXPECT_EQ(&pair.await_in_step(), &second);
  EXPECT_THAT(first.job_names(), ElementsAre("next", "running"));
}

TEST(Promotion, ARestartedPrimaryWaitsToHearFromItsStandby) {
  Pair pair({}, patient);
  auto& [first, second] = pair.heads;
  pair.start_standby();
  first.call("jobs.submit", queued_job("a"));
  first.kill();
  second.kill();
  first.start();
  EXPECT_EQ(first.standing(), "waiting, unknown");
  EXPECT_THAT(first.job_names(), ElementsAre("a"));
  EXPECT_THROW(first.call("jobs.submit", queued_job("b")), wire::RpcError);
  EXPECT_THAT(pair.blomers(first.socket(), {"promote"}).errors, HasSubstr("may have taken over"));
  second.start();
  EXPECT_EQ(&pair.await_in_step(), &first);
}

TEST(Promotion, AStandbyRelaysClientsThatDoNotFollowUnderTheirOwnNames) {
  Pair pair({}, patient);
  auto& [first, second] = pair.heads;
  pair.start_standby();
  const Json token = first.call("tokens.create", {{"user", "ann"}});
  wire::Target target = pair.following_target(token.at("token"));
  target.endpoint = wire::Endpoint::parse(second.address(), 0);
  target.pair_file.clear();
  wire::Client ann(target);
  ann.call("jobs.submit", queued_job("a"));
  EXPECT_EQ(first.call("jobs.get", {{"job", "a"}}).at("user"), "ann");
  const auto is_forbidden =
      testing::Throws<wire::RpcError>(testing::Property(&wire::RpcError::fault, wire::Fault::forbidden));
  for (const char* method :
       {"grants.list", "standby.promote", "standby.relay", "standby.announce", "standby.apply"})
    EXPECT_THAT([&] { ann.call(method); }, is_forbidden) << method;
  wire::Client anonymous(second.address());
  EXPECT_EQ(anonymous.call("jobs.list").at("jobs").size(), 1U);
  EXPECT_THAT([&] { anonymous.call("jobs.submit", queued_job("b")); }, is_forbidden);
  first.call("grants.revoke", {{"id", token.at("id")}});
  EXPECT_THAT([&] { ann.call("jobs.list"); }, is_forbidden);
}

TEST(Promotion, AStandbyRelaysAnAgentWithALongListOfSoftware) {
  Pair pair({}, patient);
  pair.start_standby();
  const FakeMachine machine(4, gibibytes(16));
  std::string packages;
  for (int i = 0; i < 3000; ++i)
    packages += fmt::format("Package: package-{}\nStatus: install ok installed\nVersion: 1\n\n", i);
  machine.machine().write("var/lib/dpkg/status", packages);
  const RunningService agent("blomers-agent", {"--name", "n1", "--root", machine.root()});
  const Outcome joined =
      run({program_path("blomers-agent"), "--state-dir", agent.state_dir(), "--join", pair.heads[1].address(),
           pair.heads[0].call("invitations.create").at("invitation")});
  ASSERT_EQ(joined.status, 0) << joined.errors;
  EXPECT_TRUE(eventually([&] {
    return pair.heads[0].call("nodes.list", {{"software", "package-2999"}}).at("nodes").size() == 1;
  }));
  EXPECT_EQ(agent.call("pool.status").at("attached_to"), pair.heads[1].address());
}

TEST(Promotion, JoiningByPortTakesAnInvitationOnceAndThereIsOneStandby) {
  Pair pair({}, patient);
  auto& [first, second] = pair.heads;
  const Head third({}, "127.0.0.1:0", "");
  const auto refusal = [&](const std::string& invitation) {
    const Outcome outcome = run(
        third.command_line({"--standby-of", pair.heads[0].address(), "--standby-invitation", invitation}));
    EXPECT_EQ(outcome.status, 2);
    return outcome.errors;
  };
  const auto invite = [&] {
    return parse_json(pair.blomers(pair.heads[0].socket(), {"invite", "--standby", "--json"}).output)
        .value("invitation", "");
  };
  EXPECT_THAT(refusal(""), HasSubstr("needs an invitation"));
  EXPECT_THAT(refusal(first.call("invitations.create").at("invitation")), HasSubstr("not for a standby"));
  const std::string invitation = invite();
  first.call("authority.rotate");
  second.start({"--standby-of", first.address(), "--standby-invitation", invitation});
  pair.await_in_step();
  EXPECT_THAT(refusal(invitation), HasSubstr("used"));
  EXPECT_THAT(refusal(invite()), HasSubstr("has a standby already"));

  first.call("authority.rotate");
  ASSERT_EQ(pair.blomers(second.socket(), {"promote"}).status, 0);
  EXPECT_EQ(&pair.await_in_step(), &second);
  ASSERT_EQ(pair.blomers(second.socket(), {"standby", "remove"}).status, 0);
  EXPECT_TRUE(first.becomes("standby, behind"));
  EXPECT_THAT(pair.blomers(first.socket(), {"standby"}).output, HasSubstr("has been removed"));
  second.kill();
  second.start();
  EXPECT_TRUE(second.becomes("primary, none"));
}

TEST(Promotion, ThePythonClientFollows) {
  Pair pair({}, patient);
  auto& [first, second] = pair.heads;
  pair.start_standby();
  const auto python_sees = [&, token = pair.new_token()](const std::string& call) {
    const Outcome outcome =
        run({"python3", "-c", "import blomers, sys; c = blomers.Client(sys.argv[1]); print(" + call + ")",
             pair.heads[0].address()},
            pair.as_user(token));
    return outcome.output + outcome.errors;
  };
  first.call("jobs.submit", queued_job("a"));
  EXPECT_EQ(python_sees("c.jobs()[0].name"), "a\n");
  first.process().signal(SIGSTOP);
  ASSERT_EQ(pair.blomers(second.socket(), {"promote"}).status, 0);
  EXPECT_EQ(python_sees("c.cancel('a'), c.job('a').state"), "None cancelled\n");
}

/// Another file there would be lost with the primary's disk.
TEST(Promotion, ThePoolsWholeStateIsInTheDatabase) {
  Pair pair({}, patient);
  pair.start_standby();
  pair.start_node();
  pair.heads[0].call("authority.rotate");
  pair.heads[0].call("jobs.submit", pair.marking_job("a", ""));
  ASSERT_EQ(pair.blomers(pair.heads[0].socket(), {"wait", "a"}).status, 0);
  for (const auto& entry : std::filesystem::directory_iterator(pair.heads[0].state_dir())) {
    EXPECT_THAT(entry.path().filename().string(),
                testing::AnyOf(testing::StartsWith(std::string(db::scheduler_file_name)), "control.sock",
                               "standby.json",
                               testing::StartsWith("history.db")));  // which the agents fill again
  }
}

}  // namespace
}  // namespace blomers::test
