// Announcements, from the real scheduler to a real mail server and to a webhook on loopback.
#include <Poco/Net/ServerSocket.h>
#include <Poco/Net/SocketStream.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstdlib>

#include "core/json.hpp"
#include "scheduler/alerts/notifiers/mail.hpp"
#include "tests/support/services/services.hpp"
#include "wire/tls/certificate.hpp"

namespace blomers::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Announcements : public testing::Test {
 protected:
  Announcements() {
    const Timestamp now = system_clock().utc();
    const tls::KeyPair authority = tls::new_authority(now);
    const std::string key = tls::new_private_key();
    folder_.write("key.pem", key);
    folder_.write("server.pem", tls::issue(authority, tls::public_key_of(key), tls::Kind::scheduler, "mail",
                                           now, Seconds{3600}, "localhost"));
    ::setenv("SSL_CERT_FILE", folder_.write("trusted.pem", authority.certificate).c_str(), 1);
    ::setenv("no_proxy", "*", 1);
    folder_.write("password", "secret\n");
  }

  void start_mail_server(bool secure = true) {
    Words words{"/usr/bin/python3", source_path("tests/support/mail_server.py"), std::to_string(port_)};
    if (secure) words.insert(words.end(), {folder_ / "server.pem", folder_ / "key.pem"});
    server_.emplace(words).await_log("listening on ");
  }

  std::optional<service::DeliveryFailure> send() const {
    return service::mail_once(mail_, {"bob@example.org", "Grüße\r\nBcc: eve@example.org", "one\n.\ntwo é\n"},
                              {});
  }

  Words scheduler_flags(const std::string& webhook = "https://example.org/") const {
    return {"--config", folder_.write("scheduler.toml", fmt::format(R"([mail]
server = "localhost:{}"
user = "ann"
password_file = "password"
[notify]
mail_domains = ["example.org"]
webhooks = ["{}"])",
                                                                    port_, webhook))};
  }

  ScratchFolder folder_;
  int port_ = free_port();
  alerts::MailSettings mail_{.server = {"localhost", port_},
                             .from = "pool@example.org",
                             .user = "ann",
                             .password_file = folder_ / "password"};
  std::optional<Process> server_;
};

TEST_F(Announcements, MailGoesOverStartTlsWithALoginAndStaysText) {
  start_mail_server();
  EXPECT_EQ(send().value_or(service::DeliveryFailure{}).cause, "");
  EXPECT_THAT(server_->output(),
              AllOf(HasSubstr("From: pool@example.org\nTo: bob@example.org\nSubject: Grüße\\"),
                    HasSubstr("\none\n.\ntwo é\n")));
  folder_.write("password", "wrong");
  EXPECT_FALSE(send().value().transient);
  folder_.write("password", "secret");
  mail_.server.host = "127.0.0.1";
  EXPECT_THAT(send().value().cause, HasSubstr("certificate"));
}

TEST_F(Announcements, AServerWithNoTlsGetsNoMailUnlessTheSiteSaysSoAndNeverThePassword) {
  start_mail_server(false);
  EXPECT_THAT(send().value().cause, HasSubstr("STARTTLS"));
  mail_.security = alerts::MailSettings::Security::none;
  EXPECT_THAT(send().value().cause, HasSubstr("only over TLS"));
  EXPECT_EQ(server_->output(), "");
  mail_.user.clear();
  EXPECT_FALSE(send().has_value());
}

TEST_F(Announcements, OnlyWhatTheSiteListsIsAllowed) {
  const alerts::AnnouncementSettings site{
      mail_, {"example.org"}, {"https://chat.example.org", "https://example.org/hooks/"}};
  EXPECT_EQ(alerts::allowed_recipient(site, "ann"), "ann@example.org");
  for (const char* to : {"a.b@Example.org", "https://chat.example.org/x?y=..", "https://example.org/hooks/1"})
    EXPECT_EQ(alerts::allowed_recipient(site, to), to);
  for (const char* to :
       {"ann@example.com", "ann@sub.example.org", "a%example.com@example.org", "a@example.com,b@example.org",
        "ftp://example.org", "http://chat.example.org/", "https://chat.example.org.example.com/",
        "https://chat.example.org@example.com/", "https://chat.example.org:8443/",
        "https://example.org/hooks/../admin", "https://example.org/hooks/%2E%2E/admin"})
    EXPECT_THROW(alerts::allowed_recipient(site, to), InputError) << to;
  EXPECT_THROW(alerts::allowed_recipient({}, "ann@example.org"), InputError);
}

TEST_F(Announcements, AnEndIsMailedOnceEvenIfTheSchedulerWasKilledMeanwhile) {
  RunningScheduler scheduler(scheduler_flags());
  const Outcome refused = scheduler.blomers({"submit", "--notify", "bob@example.com", "-c", "true"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.errors, HasSubstr("only to example.org"));
  ASSERT_EQ(
      scheduler
          .blomers({"submit", "--name", "film", "--notify", "bob", "--notify-failure", "bob", "-c", "true"})
          .status,
      0);
  ASSERT_EQ(scheduler.blomers({"cancel", "film"}).status, 0);
  scheduler.process().await_log("will be tried again");
  scheduler.kill();
  start_mail_server();
  scheduler.start();
  ASSERT_TRUE(eventually([&] { return server_->output().find("resumes it") != std::string::npos; }));
  const std::string mail = server_->output();
  EXPECT_THAT(mail, HasSubstr("To: bob@example.org\nSubject: Job 1 \"film\" was cancelled\n"));
  EXPECT_EQ(mail.find("Subject:"), mail.rfind("Subject:"));
}

TEST_F(Announcements, AlertsAreMailedOverStartTlsWithALoginAndATestTellsOfAWrongPassword) {
  start_mail_server();
  const std::string settings =
      fmt::format(R"(mail = {{server = "localhost:{}", user = "ann", password_file = "password"}}
alerts = {{mail_to = ["ops@example.com"], interval = "0.1s", group_wait = "0s", deadline_for = "0s"}})",
                  port_);
  const RunningScheduler scheduler({"--config", folder_.write("scheduler.toml", settings)});
  const auto mail_comes = [&](const std::string& text) {
    return eventually([&] { return server_->output().find(text) != std::string::npos; });
  };
  scheduler.call("jobs.submit",
                 {{"text", "<job name='café' deadline='+1h'><task name='t' estimate='2h'/></job>"}});
  EXPECT_TRUE(
      mail_comes("To: ops@example.com\nSubject: [blomers] critical: the job \"café\" has a deadline"));
  scheduler.blomers({"cancel", "café"});
  EXPECT_TRUE(mail_comes("may not be over"));

  EXPECT_THAT(scheduler.blomers({"alerts", "test"}).output,
              testing::ContainsRegex("ops@example.com +delivered"));
  folder_.write("password", "guess\n");
  const Outcome refused = scheduler.blomers({"alerts", "test"});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.output, HasSubstr("535"));
}

TEST_F(Announcements, AWebhookHearsOfTheEndButNotOfAFailureThatNeverCame) {
  Poco::Net::ServerSocket listener(Poco::Net::SocketAddress("127.0.0.1", 0));
  const std::string url = "http://" + listener.address().toString() + "/";
  const RunningAgent agent("n1");
  const RunningScheduler scheduler([&] {
    Words flags = scheduler_flags(url);
    flags.insert(flags.end(), {"--agent", agent.address()});
    return flags;
  }());
  scheduler.call(
      "jobs.submit",
      {{"text", fmt::format(R"(<job name="&lt;b>"><notify to="{0}failed" on="failure"/><notify to="{0}ended"/>
    <task name="t" estimate="0.1s"/></job>)",
                            url)}});
  ASSERT_TRUE(listener.poll(Poco::Timespan(60, 0), Poco::Net::Socket::SELECT_READ));
  Poco::Net::SocketStream stream(listener.acceptConnection());
  std::string request;
  std::getline(stream, request, '}');
  EXPECT_THAT(request, AllOf(HasSubstr("POST /ended "), HasSubstr(R"("state":"done")"),
                             HasSubstr(R"(Job 1 \"&lt;b&gt;\" is done)")));
  EXPECT_FALSE(listener.poll(Poco::Timespan(200'000), Poco::Net::Socket::SELECT_READ));
}

}  // namespace
}  // namespace blomers::test
