// The SNMP service polls a real snmpd.
#include <gmock/gmock.h>
#include <sys/statvfs.h>
#include <sys/sysinfo.h>

#include <csignal>
#include <deque>
#include <mutex>

#include "subagents/snmp/service.hpp"
#include "tests/system/snmp/snmpd.hpp"

namespace blomers::snmp {
namespace {

using reports::Resource;
using reports::Status;
using test::Snmpd;
using testing::HasSubstr;

class Inbox final : public subagents::Feed {
 public:
  Seconds deliver(reports::Reading reading, Seconds /*duration*/) override {
    const std::lock_guard lock(mutex_);
    latest_ = std::move(reading);
    return interval;
  }

  std::optional<reports::Reading> latest() const {
    const std::lock_guard lock(mutex_);
    return latest_;
  }

  reports::Reading await() const {
    EXPECT_TRUE(test::eventually([&] { return latest().has_value(); }));
    return latest().value();
  }

  bool becomes(Status status) const {
    return test::eventually([&] { return latest() && latest()->status == status; });
  }

  Seconds interval{3600};

 private:
  mutable std::mutex mutex_;
  std::optional<reports::Reading> latest_;
};

class Polling : public testing::Test {
 protected:
  Inbox& add(Device device, Resource resource = Resource::memory) {
    options.devices.push_back({std::move(device)});
    options.devices.back().feeds[resource] = &inboxes.emplace_back();
    return inboxes.back();
  }

  void start() { service.emplace(options); }

  std::deque<Inbox> inboxes;
  ServiceOptions options;
  std::optional<Service> service;
};

Device by_community(const std::string& address, const std::string& community = "all",
                    Version version = Version::v2c) {
  return {.address = address, .version = version, .community = {community}, .timeout = Seconds{15}};
}

Device by_user(const Snmpd& snmpd, const std::string& user, const std::string& auth = "SHA-256",
               const std::string& privacy = "AES") {
  return {.address = snmpd.address(),
          .version = Version::v3,
          .user = user,
          .auth_protocol = auth.empty() ? "SHA" : auth,
          .auth_password = {auth.empty() ? "" : "hush-auth"},
          .privacy_protocol = privacy.empty() ? "AES" : privacy,
          .privacy_password = {privacy.empty() ? "" : "hush-privacy"},
          .timeout = Seconds{15}};
}

Device impatient(Device device) {
  device.timeout = Seconds{0.5};
  return device;
}

constexpr const char* user_mon = "createUser mon SHA-256 hush-auth AES hush-privacy\nrouser mon priv\n";

TEST_F(Polling, ReadsAllFiveResourcesAsTheMachineHasThem) {
  Snmpd snmpd;
  snmpd.start();
  for (const Resource resource : reports::standard_resources) add(by_community(snmpd.address()), resource);
  start();
  const auto cpu = std::get<reports::Cpu>(inboxes[0].await().values);
  EXPECT_EQ(cpu.count, get_nprocs());
  EXPECT_TRUE(cpu.load1);

  const auto memory = std::get<reports::Memory>(inboxes[1].await().values);
  const std::string total = test::run({"awk", "/^MemTotal/ { printf $2 }", "/proc/meminfo"}).output;
  EXPECT_EQ(memory.total, kibibytes(std::stoll(total)));
  EXPECT_GT(memory.available, Bytes{});

  EXPECT_THAT(std::get<reports::Network>(inboxes[2].await().values).interfaces,
              testing::Contains(testing::AllOf(testing::Field(&reports::Interface::name, "lo"),
                                               testing::Field(&reports::Interface::loopback, true))));

  const auto storage = std::get<reports::Storage>(inboxes[3].await().values);
  const auto shared_memory = std::ranges::find(storage.file_systems, "/dev/shm", &reports::FileSystem::name);
  ASSERT_NE(shared_memory, storage.file_systems.end());
  struct statvfs measured {};
  ASSERT_EQ(statvfs("/dev/shm", &measured), 0);
  EXPECT_EQ(shared_memory->total->count, static_cast<std::int64_t>(measured.f_blocks * measured.f_frsize));

  const std::string version = test::run({"dpkg-query", "-W", "-f", "${Version}", "snmpd"}).output;
  EXPECT_THAT(*std::get<reports::Software>(inboxes[4].await().values).packages,
              testing::Contains(reports::Package{"snmpd", version, "dpkg"}));
}

TEST_F(Polling, SpeaksEveryVersionAndSecurityLevel) {
  Snmpd snmpd(std::string(user_mon) +
              "createUser old MD5 hush-auth DES hush-privacy\nrouser old priv\n"
              "createUser wide SHA hush-auth AES-256 hush-privacy\nrouser wide priv\n"
              "createUser signed SHA-512 hush-auth\nrouser signed auth\n"
              "createUser open\nrouser open noauth\n");
  snmpd.start();
  for (const Device& device :
       {by_community(snmpd.address(), "all", Version::v1),
        by_community("localhost:" + std::to_string(snmpd.port())), by_user(snmpd, "mon"),
        by_user(snmpd, "old", "md5", "des"), by_user(snmpd, "wide", "SHA1", "aes256"),
        by_user(snmpd, "signed", "SHA-512", ""), by_user(snmpd, "open", "", "")}) {
    add(device);
  }
  start();
  for (std::size_t i = 0; i < inboxes.size(); ++i) EXPECT_EQ(inboxes[i].await().error, "") << "device " << i;
}

TEST_F(Polling, SpeaksIpv6) {
  if (test::run({"ip", "-6", "address", "show", "lo"}).output.empty())
    GTEST_SKIP() << "there is no IPv6 loopback";
  const std::string address = "[::1]:" + std::to_string(test::free_port(test::Transport::udp));
  Snmpd snmpd("agentaddress udp6:" + address + "\nrocommunity6 all ::1\n");
  snmpd.start();
  const Inbox& inbox = add(by_community(address));
  start();
  EXPECT_EQ(inbox.await().error, "");
}

TEST_F(Polling, TellsFailuresApart) {
  Snmpd snmpd(std::string(user_mon) + "rocommunity narrow 127.0.0.1 .1.3.6.1.2.1.1\n");
  snmpd.start();
  const Snmpd never_started;
  Device wrong_auth = by_user(snmpd, "mon");
  wrong_auth.auth_password = {"hush-wrong"};
  Device wrong_privacy = by_user(snmpd, "mon");
  wrong_privacy.privacy_password = {"hush-wrong"};
  wrong_privacy.timeout = Seconds{2};
  const std::vector<std::tuple<Device, Status, const char*>> cases{
      {impatient(by_community(never_started.address())), Status::failed, "no answer"},
      {impatient(by_user(never_started, "mon")), Status::failed, "no answer"},
      {impatient(by_community(snmpd.address(), "hush-wrong")), Status::failed, "wrong community"},
      {by_user(snmpd, "nobody"), Status::failed, "wrong credentials: the device does not know the user"},
      {wrong_auth, Status::failed, "wrong credentials: the authentication password"},
      {wrong_privacy, Status::failed, "privacy password"},
      {by_user(snmpd, "mon", "SHA-256", ""), Status::failed, "wrong credentials: the device refuses"},
      {by_community(snmpd.address(), "narrow"), Status::absent, "hides it"},
      {by_community(snmpd.address(), "narrow", Version::v1), Status::absent, "hides it"}};
  for (const auto& [device, status, cause] : cases) add(device);
  start();
  for (std::size_t i = 0; i < cases.size(); ++i) {
    EXPECT_EQ(inboxes[i].await().status, std::get<Status>(cases[i])) << "device " << i;
    EXPECT_THAT(inboxes[i].await().error,
                testing::AllOf(HasSubstr(std::get<2>(cases[i])), testing::Not(HasSubstr("hush"))));
  }
}

TEST_F(Polling, KeepsApartClonesWithOneEngineId) {
  Snmpd first(std::string("engineID clone\nengineBoots 70\n") + user_mon);
  Snmpd second("engineID clone\ncreateUser mon SHA hush-auth\nrouser mon auth\n");
  first.start();
  second.start();
  for (int copy = 0; copy < 3; ++copy) {
    add(by_user(first, "mon"));
    add(by_user(second, "mon", "SHA", ""));
  }
  start();
  for (const Inbox& inbox : inboxes) EXPECT_EQ(inbox.await().error, "");
}

TEST_F(Polling, GoesStaleAndComesBackAfterARestart) {
  Snmpd snmpd(user_mon);
  snmpd.start();
  Inbox& inbox = add(impatient(by_user(snmpd, "mon")));
  inbox.interval = Seconds{0.2};
  start();
  ASSERT_TRUE(inbox.becomes(Status::ok));
  snmpd.stop();
  ASSERT_TRUE(inbox.becomes(Status::stale));
  snmpd.start();
  EXPECT_TRUE(inbox.becomes(Status::ok));
}

TEST_F(Polling, PollsTwoHundredDevicesWhileStuckOnesAreStillAwaited) {
  Snmpd stuck;
  Snmpd live;
  stuck.start();
  live.start();
  stuck.process().signal(SIGSTOP);
  constexpr std::size_t dead = 20;
  for (std::size_t i = 0; i < dead; ++i) {
    Device device = i % 2 == 0 ? by_user(stuck, "mon") : by_community(stuck.address());
    device.timeout = Seconds{60};
    add(device);
  }
  for (int i = 0; i < 200; ++i) add(by_community(live.address()));
  start();
  for (std::size_t i = dead; i < inboxes.size(); ++i) EXPECT_EQ(inboxes[i].await().error, "");
  for (std::size_t i = 0; i < dead; ++i) EXPECT_FALSE(inboxes[i].latest());
}

}  // namespace
}  // namespace blomers::snmp
