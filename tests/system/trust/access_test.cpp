// Who may do what, by socket, token and certificate, and what is written down about it.
#include <unistd.h>

#include <csignal>

#include "core/text.hpp"
#include "tests/support/peer/raw_peer.hpp"
#include "tests/system/trust/site.hpp"
#include "wire/access/profile.hpp"

namespace blomers::test {
namespace {

using testing::StartsWith;

class Access : public testing::Test {
 protected:
  std::string token_for(const std::string& user, const std::string& role) const {
    return std::string(trim(scheduler.blomers({"tokens", "create", user, "--role", role}).output));
  }
  wire::Target as(const std::string& user, const std::string& role) const {
    return wire::scheduler_target(scheduler.address(), token_for(user, role));
  }
  void reconfigure(const std::string& settings) {
    folder.write("scheduler.toml", settings);
    scheduler.process().signal(SIGHUP);
    scheduler.process().await_log("reloaded the settings");
  }

  ScratchFolder folder;
  RunningScheduler scheduler{{"--config", folder.write("scheduler.toml", "")}};
  wire::Client anonymous{scheduler.address()};
};

TEST_F(Access, EachRoleReachesItsOwnMethodsAndNoFurther) {
  wire::Client reader(as("rea", "reader"));
  wire::Client submitter(as("sue", "submitter"));
  wire::Client admin(as("ada", "admin"));
  const std::vector<std::pair<std::string_view, std::vector<wire::Client*>>> allowed{
      {"nodes.list nodes.tasks jobs.list jobs.get jobs.wait schedule.get schedule.past plan.preview "
       "service.info",
       {&anonymous, &reader, &submitter, &admin}},
      {"jobs.submit jobs.cancel jobs.hold jobs.release jobs.retry dispatch.attach dispatch.report "
       "dispatch.renew dispatch.claim dispatch.restored dispatch.recover request.append request.run",
       {&submitter, &admin}},
      {"nodes.add nodes.remove nodes.drain nodes.resume nodes.revoke tokens.create invitations.create "
       "grants.list grants.revoke audit.list authority.get",
       {&admin}},
      {"pool.attach pool.renew", {}}};
  for (const auto& [methods, clients] : allowed) {
    for (const std::string_view method : split(methods)) {
      for (wire::Client* client : {&anonymous, &reader, &submitter, &admin}) {
        const std::string answer = refusal_of(*client, method);
        EXPECT_EQ(answer.starts_with("-32001"), std::ranges::count(clients, client) == 0)
            << method << ": " << answer;
        EXPECT_THAT(answer, Not(StartsWith("-32601")));
      }
    }
  }
}

TEST_F(Access, OnlyAnAdministratorChangesANodeThroughTheScheduler) {
  const Machine n1("n1");
  ASSERT_EQ(n1.join(invite_node(scheduler)).status, 0);
  const Json change{
      {"node", "n1"}, {"method", "settings.set"}, {"params", {{"settings", {{"site", "lyon"}}}}}};
  wire::Client submitter(as("sue", "submitter"));
  EXPECT_THAT(refusal_of(submitter, "nodes.call", change), StartsWith("-32001"));
  EXPECT_THAT(refusal_of(submitter, "nodes.call", {{"node", "n1"}, {"method", "pool.reload"}}),
              StartsWith("-32602"));
  EXPECT_EQ(wire::Client(as("ada", "admin")).call("nodes.call", change)["settings"]["site"], "lyon");
}

TEST_F(Access, UsersChangeOnlyTheirOwnJobsAndOthersSeeNoCommand) {
  wire::Client sue(as("sue", "submitter"));
  wire::Client sam(as("sam", "submitter"));
  Json submission = waiting_job("a");
  submission["jobs"][0]["tasks"][0]["command"] = "echo hidden";
  submission["directory"] = "/hidden";
  sue.call("jobs.submit", submission);
  const Json job{{"job", "a"}};
  EXPECT_THAT(dump_json(sue.call("jobs.get", job)), HasSubstr("echo hidden"));
  for (wire::Client* other : {&anonymous, &sam}) {
    const Json seen{other->call("jobs.get", job), other->call("jobs.explain", job), other->call("jobs.list"),
                    other->call("schedule.get"),
                    other->call("plan.preview", {{"jobs", waiting_job("b")["jobs"]}, {"generations", 1}})};
    EXPECT_THAT(dump_json(seen), Not(HasSubstr("hidden")));
  }
  for (const char* method : {"jobs.cancel", "jobs.hold", "jobs.release", "jobs.retry"}) {
    EXPECT_THAT(refusal_of(sam, method, job), HasSubstr("belongs to sue"));
  }
  Json forged = waiting_job("c");
  forged["jobs"][0]["user"] = "sue";
  EXPECT_THAT(refusal_of(sam, "jobs.submit", forged), StartsWith("-32001"));
  EXPECT_EQ(sue.call("jobs.cancel", job)["state"], "cancelled");
}

TEST_F(Access, OnlyItsOwnerRunsAJobOrLearnsWhereItsOutputIs) {
  const Machine n1("n1");
  ASSERT_EQ(n1.join(invite_node(scheduler)).status, 0);
  ASSERT_TRUE(scheduler.node_becomes("n1", "ok"));
  wire::Client sue(as("sue", "submitter"));
  wire::Client ada(as("ada", "admin"));
  sue.call(
      "jobs.submit",
      {{"text",
        R"(<jobs><job name="a"><task name="t" estimate="1h"><env name="V" value="hidden"/><command>true</command></task></job></jobs>)"}});
  const Json job{{"job", "a"}};
  const Json post{
      {"name", "d"}, {"claimant", "local"}, {"host", "desk"}, {"spool", "/hidden"}, {"jobs", {1}}};
  ada.call("dispatch.attach", post);
  EXPECT_EQ(sue.call("jobs.get", job)["attended"], false);
  sue.call("dispatch.attach", post);
  ASSERT_TRUE(eventually([&] { return !sue.call("jobs.get", job)["attempts"].empty(); }));
  EXPECT_THAT(dump_json(sue.call("jobs.get", job)["attempts"]), HasSubstr("/hidden"));
  const Json seen{anonymous.call("jobs.get", job), anonymous.call("jobs.list"),
                  anonymous.call("schedule.get")};
  EXPECT_THAT(dump_json(seen), Not(HasSubstr("hidden")));
}

TEST_F(Access, TokensAreKeptHashedAndARevocationReachesOpenConnections) {
  const wire::Target target = as("sue", "submitter");
  wire::Client sue(target);
  sue.call("jobs.submit", waiting_job("a"));
  std::string stored = scheduler.process().errors() + dump_json(scheduler.call("grants.list"));
  for (const auto& entry : std::filesystem::directory_iterator(scheduler.state_dir())) {
    if (entry.is_regular_file()) stored += read_file(entry.path(), gibibytes(1));
  }
  const std::string secret = target.token.substr(target.token.rfind('-') + 1);
  EXPECT_EQ(stored.find(secret), std::string::npos);
  EXPECT_NE(stored.find(tls::sha256(secret)), std::string::npos);

  ASSERT_THAT(scheduler.blomers({"tokens", "revoke", "1"}).output, HasSubstr("revoked"));
  EXPECT_THAT(refusal_of(sue, "jobs.list"), StartsWith("-32001"));
  scheduler.kill();
  scheduler.start();
  EXPECT_THROW(wire::Client{target}, wire::RpcError);
  const Json expired = scheduler.call("tokens.create", {{"user", "sue"}, {"lifetime", 1e-6}})["token"];
  EXPECT_THROW(wire::Client{wire::scheduler_target(scheduler.address(), expired)}, wire::RpcError);
}

TEST_F(Access, AnInvitedUserWorksByCertificateUntilItIsRevoked) {
  const Launch at_home{{"XDG_CONFIG_HOME=" + folder / "config", "BLOMERS_SERVER=", "BLOMERS_TOKEN="}};
  ASSERT_THAT(run(invite_node(scheduler, {"--user", "zoë"}), at_home).output, HasSubstr("You are zoë"));
  const std::string file = folder.write("a.json", dump_json(waiting_job("a")["jobs"][0]));
  EXPECT_EQ(run({program_path("blomers"), "submit", file}, at_home).status, 0);
  EXPECT_EQ(scheduler.call("jobs.get", {{"job", "a"}})["user"], "zoë");
  scheduler.call("grants.revoke", {{"id", 2}});
  EXPECT_THAT(run({program_path("blomers"), "jobs"}, at_home).errors, HasSubstr("no valid identity"));
}

TEST_F(Access, TheSocketKnowsItsUsers) {
  if (::geteuid() != 0) GTEST_SKIP() << "it takes root to be two users";
  std::filesystem::permissions(scheduler.folder().path(), std::filesystem::perms{0755});
  const Words as_other{"setpriv", "--reuid", "65534", "--regid", "65534", "--clear-groups"};
  const auto standing = [&] {
    return parse_json(run(as_other + Words{"nc", "-NU", scheduler.socket()}, {.input = request_line("auth")})
                          .output)["result"];
  };
  EXPECT_EQ(standing()["user"], wire::user_name(65534));
  EXPECT_EQ(standing()["role"], "submitter");
  EXPECT_EQ(run(as_other + Words{"find", scheduler.state_dir(), "-type", "f", "-readable"}).output, "");
  reconfigure("access.admins = ['" + wire::user_name(65534) + "']");
  EXPECT_EQ(standing()["role"], "admin");
}

TEST_F(Access, EveryChangeIsInTheAuditLogAndNoRefusal) {
  const Machine n1("n1");
  ASSERT_EQ(n1.join(invite_node(scheduler)).status, 0);
  wire::Client ada(as("ada", "admin"));
  ada.call("jobs.submit", waiting_job("a"));
  refusal_of(anonymous, "jobs.cancel", {{"job", "a"}});
  for (const char* method : {"jobs.hold", "jobs.release", "jobs.cancel", "jobs.retry"})
    ada.call(method, {{"job", "a"}});
  ada.call(
      "nodes.call",
      {{"node", "n1"}, {"method", "settings.set"}, {"params", {{"settings", {{"cpu.interval", "2s"}}}}}});
  for (const char* method : {"nodes.drain", "nodes.resume", "nodes.revoke"})
    ada.call(method, {{"node", "n1"}});
  scheduler.kill();
  scheduler.start();
  const Json entries = parse_json(scheduler.blomers({"audit", "--json"}).output)["entries"];
  std::string actions;
  for (const Json& entry : entries) actions += entry.value("action", "") + ' ';
  EXPECT_EQ(actions,
            "invitations.create pool.join tokens.create jobs.submit jobs.hold jobs.release jobs.cancel "
            "jobs.retry settings.set nodes.drain nodes.resume nodes.revoke ");
  EXPECT_EQ(entries.back()["user"], "ada");
  EXPECT_EQ(entries.back()["address"], "127.0.0.1");
}

TEST_F(Access, CurlSubmitsOverHttpsWithATokenButAWebPageCannot) {
  const std::string url = "https://" + scheduler.address() + "/rpc";
  const Words post{
      "--cacert", folder.write("authority.pem", anonymous.call("service.info").value("authority", "")),
      "-H",       "Content-Type: application/json",
      "-d",       request_line("jobs.submit", dump_json(waiting_job("a")))};
  const Words token{"-H", "Authorization: Bearer " + token_for("sue", "submitter")};
  EXPECT_THAT(fetch(url, post), HasSubstr("-32001"));
  EXPECT_THAT(fetch(url, post + token + Words{"-H", "Origin: https://page.example"}), StartsWith("403"));
  EXPECT_EQ(scheduler.job_state("a"), "");
  EXPECT_THAT(fetch(url, post + token), StartsWith("200"));
  EXPECT_EQ(scheduler.job_state("a"), "queued");
}

TEST_F(Access, MetricsAreCleanAndCanBeClosedWhileHealthStaysOpen) {
  scheduler.call("jobs.submit", waiting_job("a"));
  const std::string site = "http://" + scheduler.address();
  const std::string metrics = fetch(site + "/metrics").substr(4);
  EXPECT_THAT(metrics, HasSubstr("\nblomers_scheduler_jobs 1\n"));
  const Outcome checked = run({"promtool", "check", "metrics"}, {.input = metrics});
  EXPECT_EQ(checked.status, 0) << checked.errors;

  reconfigure("access.anonymous = 'none'");
  EXPECT_THAT(refusal_of(anonymous, "nodes.list"), StartsWith("-32001"));
  EXPECT_THAT(fetch(site + "/metrics"), StartsWith("401"));
  EXPECT_THAT(fetch(site + "/metrics", {"-H", "Authorization: Bearer " + token_for("prometheus", "reader")}),
              StartsWith("200"));
  EXPECT_EQ(fetch(site + "/healthz"), "200 ok\n");
}

}  // namespace
}  // namespace blomers::test
