// Pairs on machines of their own, with a real etcd and a network that can be cut.
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <future>
#include <set>

#include "core/random.hpp"
#include "core/text.hpp"
#include "tests/support/services/etcd.hpp"
#include "tests/system/standby/pair.hpp"

namespace blomers::test {
namespace {

constexpr int etcd_machine = 0;

std::string quick_settings(const RunningEtcd& etcd) {
  return fmt::format("timeout = '1s'\nlease = '1s'\netcd = ['{}']\n", etcd.url());
}

class Failover : public testing::Test {
 protected:
  void SetUp() override {
    if (::geteuid() != 0) GTEST_SKIP() << "TUN devices need root";
  }
};

/// Submits jobs one after another from the node's machine, as a client that was given one address.
class Submitter {
 public:
  explicit Submitter(const Pair& pair) : pair_(pair), target_(pair.following_target(pair.new_token())) {}

  /// Until a job that is submitted from now on has been accepted.
  [[nodiscard]] bool await_acceptance() const {
    return eventually([this, since = system_clock().monotonic()] { return accepted_since_.load() > since; });
  }
  /// The IDs of the jobs that were acknowledged, by name.
  std::map<std::string, std::int64_t> finish() {
    thread_ = {};
    return accepted_;
  }

 private:
  void submit(const std::stop_token& stop) {
    pair_.place.network->enter(pair_.place.first + 2);
    std::optional<wire::Client> client;
    while (!stop.stop_requested()) {
      const std::string name = "j" + std::to_string(accepted_.size());
      const Instant begun = system_clock().monotonic();
      try {
        if (!client) client.emplace(target_);
        const Json answer = client->call("jobs.submit", pair_.marking_job(name, "sleep 0.5"));
        accepted_[name] = answer.at("jobs").at(0).at("id");
        accepted_since_ = begun;
      } catch (const wire::RpcError& error) {
        EXPECT_EQ(error.fault(), wire::Fault::unavailable) << error.what();
      }
      std::this_thread::sleep_for(Seconds{0.1});
    }
  }

  const Pair& pair_;
  wire::Target target_;
  std::map<std::string, std::int64_t> accepted_;
  std::atomic<Instant> accepted_since_;
  std::jthread thread_{[this](const std::stop_token& stop) { submit(stop); }};
};

enum class Trouble { kill, pause, cut_from_all, cut_from_peer, cut_from_peer_and_etcd, cut_from_etcd };
constexpr std::array trouble_names{
    "kill", "pause", "cut from all", "cut from its peer", "cut from its peer and etcd", "cut from etcd"};

void set_trouble(Pair& pair, Head& victim, Trouble trouble, bool on) {
  const int index = &victim == pair.heads.data() ? 0 : 1;
  const auto cut = [&](int other) { pair.place.network->set_cut(pair.place.first + index, other, on); };
  if (trouble == Trouble::kill) return on ? victim.kill() : victim.start();
  if (trouble == Trouble::pause) return victim.process().signal(on ? SIGSTOP : SIGCONT);
  if (trouble != Trouble::cut_from_etcd) cut(pair.place.first + 1 - index);
  if (trouble != Trouble::cut_from_peer) cut(etcd_machine);
  if (trouble == Trouble::cut_from_all) cut(pair.place.first + 2);
}

void expect_each_job_once(Pair& pair, const std::map<std::string, std::int64_t>& accepted) {
  std::map<std::string, std::vector<std::int64_t>> stored;
  std::string unfinished;
  const auto all_done = [&] {
    stored.clear();
    unfinished.clear();
    try {
      const Json listed = pair.await_in_step().call("jobs.list", {{"finished", 100'000}});
      for (const Json& job : listed.at("jobs")) {
        stored[job.at("name")].push_back(job.at("id"));
        if (job.at("state") != "done") unfinished += dump_json(job);
      }
    } catch (const wire::RpcError& error) {
      unfinished = error.what();
    }
    return unfinished.empty();
  };
  EXPECT_TRUE(eventually(all_done)) << unfinished;
  for (const auto& [name, id] : accepted) EXPECT_THAT(stored[name], testing::ElementsAre(id)) << name;
  std::set<std::string> started;
  for (const std::string& mark : pair.marks())
    EXPECT_TRUE(started.insert(mark).second) << mark << " started twice";
  EXPECT_EQ(started.size(), stored.size());
}

struct ChaosResult {
  std::map<std::string, Seconds> longest_outages;  ///< by trouble
  std::size_t jobs = 0;
  int failovers = 0;
};

ChaosResult run_chaos(Placement place, const std::string& settings, std::uint64_t seed, int faults) {
  Pair pair(place, settings);
  pair.start_node();
  pair.start_standby();
  Submitter submitter(pair);
  if (!submitter.await_acceptance()) throw Error("no job was accepted");
  Random random(seed);
  ChaosResult result;
  for (int i = 0; i < faults; ++i) {
    Head& primary = pair.await_in_step();
    Head& victim = random.chance(0.75) ? primary : pair.other_than(primary);
    const auto kind =
        static_cast<std::size_t>(random.unit() * (trouble_names.size() + 2)) % trouble_names.size();
    const std::string name =
        fmt::format("{}: {}", &victim == &primary ? "primary" : "standby", trouble_names.at(kind));
    std::this_thread::sleep_for(Seconds{0.2 * random.unit()});
    const Instant begun = system_clock().monotonic();
    set_trouble(pair, victim, static_cast<Trouble>(kind), true);
    if (random.chance(0.3)) {
      std::this_thread::sleep_for(Seconds{2 * random.unit()});  // it may end in the middle of the failover
    } else if (submitter.await_acceptance()) {
      result.longest_outages[name] =
          std::max(result.longest_outages[name], system_clock().monotonic() - begun);
    } else {
      throw Error(fmt::format("seed {}, fault {}, {}: no job is accepted\n{}\n{}", seed, i, name,
                              primary.process().errors(), pair.other_than(primary).process().errors()));
    }
    set_trouble(pair, victim, static_cast<Trouble>(kind), false);
    result.failovers += &pair.await_in_step() != &primary ? 1 : 0;
  }
  const std::map<std::string, std::int64_t> accepted = submitter.finish();
  expect_each_job_once(pair, accepted);
  result.jobs = accepted.size();
  return result;
}

TEST_F(Failover, AHundredKillsPausesAndPartitionsLoseNoJobAndStartNoTaskTwice) {
  constexpr int pools = 4;
  const char* const chosen = std::getenv("BLOMERS_TEST_SEED");
  const std::uint64_t seed = parse_number<std::uint64_t>(chosen != nullptr ? chosen : "").value_or(1);
  Switch network(1 + 3 * pools);
  const RunningEtcd etcd(Switch::address(etcd_machine), network.at(etcd_machine));
  std::array<std::future<ChaosResult>, pools> runs;
  for (int i = 0; i < pools; ++i) {
    runs.at(i) = std::async(std::launch::async, run_chaos, Placement{&network, 1 + 3 * i},
                            quick_settings(etcd), seed * pools + i, 100 / pools);
  }
  ChaosResult all;
  for (std::future<ChaosResult>& each : runs) {
    const ChaosResult result = each.get();
    all.jobs += result.jobs;
    all.failovers += result.failovers;
    for (const auto& [name, span] : result.longest_outages)
      all.longest_outages[name] = std::max(all.longest_outages[name], span);
  }
  EXPECT_GT(all.failovers, 10);
  fmt::print("{} jobs, {} failovers. The longest time until a submission was accepted:\n", all.jobs,
             all.failovers);
  for (const auto& [name, span] : all.longest_outages) fmt::print("  {:<40}{:.1f} s\n", name, span.count());
}

TEST_F(Failover, AStandbyThatIsBehindNeverTakesOverByItself) {
  Switch network(4);
  const RunningEtcd etcd(Switch::address(etcd_machine), network.at(etcd_machine));
  Pair pair({&network, 1}, quick_settings(etcd));
  pair.start_standby();
  Head& primary = pair.await_in_step();
  Head& standby = pair.other_than(primary);
  set_trouble(pair, standby, Trouble::cut_from_all, true);
  primary.call("jobs.submit", queued_job("alone"));
  primary.kill();
  set_trouble(pair, standby, Trouble::cut_from_all, false);
  EXPECT_FALSE(eventually([&] { return !standby.standing().starts_with("standby"); }, Seconds{4}));
  EXPECT_THAT(pair.blomers(standby.socket(), {"promote"}).errors, testing::HasSubstr("--force"));
  primary.start();
  EXPECT_THAT(pair.await_in_step().job_names(), testing::ElementsAre("alone"));
}

TEST_F(Failover, WithNoEtcdAPrimaryThatIsCutOffFromEverythingAcknowledgesNothing) {
  Switch network(4);
  Pair pair({&network, 1}, "timeout = '2s'");
  pair.start_node();
  pair.start_standby();
  auto& [first, second] = pair.heads;
  set_trouble(pair, first, Trouble::cut_from_all, true);
  EXPECT_THROW(first.call("jobs.submit", queued_job("cut-off")), wire::RpcError);
  EXPECT_TRUE(first.becomes("waiting, unknown"));
  const Outcome promoted = pair.blomers(second.socket(), {"promote"});
  EXPECT_THAT(promoted.errors, testing::HasSubstr("may have gone on alone"));
  ASSERT_EQ(pair.blomers(second.socket(), {"promote", "--force"}).status, 0);
  set_trouble(pair, first, Trouble::cut_from_all, false);
  EXPECT_EQ(&pair.await_in_step(), &second);
  EXPECT_THAT(first.job_names(), testing::IsEmpty());
}

TEST_F(Failover, WithNoEtcdPromoteStopsAPrimaryThatOnlyItsStandbyCannotReach) {
  Switch network(4);
  Pair pair({&network, 1}, "timeout = '1s'");
  pair.start_standby();
  auto& [first, second] = pair.heads;
  set_trouble(pair, first, Trouble::cut_from_peer, true);
  first.call("jobs.submit", queued_job("alone"));
  ASSERT_TRUE(second.becomes("standby, unknown"));
  ASSERT_EQ(pair.blomers(second.socket(), {"promote", "--force"}).status, 0);
  EXPECT_TRUE(first.becomes("standby, behind"));
}

TEST(Etcd, IsReachedOverTlsWithAClientCertificateAndItsLossStopsNothing) {
  const ScratchFolder folder;
  const tls::KeyPair authority = tls::new_authority(system_clock().utc());
  const std::string key = tls::new_private_key();
  const Words files{
      folder.write("authority.pem", authority.certificate), folder.write("key.pem", key),
      folder.write("own.pem", tls::issue(authority, tls::public_key_of(key), tls::Kind::node, "etcd",
                                         system_clock().utc(), Seconds{3600}, "127.0.0.1"))};
  RunningEtcd etcd(
      "127.0.0.1", {},
      {"--client-cert-auth", "--trusted-ca-file", files[0], "--key-file", files[1], "--cert-file", files[2]});
  Pair pair({}, fmt::format("timeout = '20s'\nlease = '2s'\netcd = ['https://127.0.0.1:{}', '{}']\n"
                            "etcd_authority = '{}'\netcd_key = '{}'\netcd_certificate = '{}'\n",
                            free_port(), etcd.url(), files[0], files[1], files[2]));
  pair.start_standby();
  auto& [first, second] = pair.heads;
  ASSERT_TRUE(eventually([&] { return pair.heads[0].call("standby.status").at("warnings").empty(); }));
  first.kill();
  ASSERT_TRUE(second.becomes("primary, lost"));
  first.start();
  pair.await_in_step();
  etcd.process().signal(SIGKILL);
  EXPECT_TRUE(eventually([&] { return !pair.heads[1].call("standby.status").at("warnings").empty(); }));
  second.call("jobs.submit", queued_job("a"));
  EXPECT_EQ(pair.blomers(first.socket(), {"promote"}).status, 0);
  EXPECT_THAT(first.job_names(), testing::ElementsAre("a"));
}

TEST(Etcd, ARunThatBeginsDuringAFailoverWaitsForTheNewPrimary) {
  const RunningEtcd etcd;
  Pair pair({}, fmt::format("timeout = '20s'\nlease = '3s'\netcd = ['{}']\n", etcd.url()));
  pair.start_standby();
  pair.start_node();
  auto& [first, second] = pair.heads;
  ASSERT_TRUE(eventually([&] { return std::filesystem::exists(pair.folder / "agent/pair.json"); }));
  ASSERT_TRUE(eventually([&] { return pair.heads[0].call("standby.status").at("warnings").empty(); }));
  first.kill();
  const Outcome ran = pair.blomers(second.socket(), {"run", "--engine", "local", "--", "echo", "hello"});
  EXPECT_EQ(ran.status, 0) << ran.errors;
  EXPECT_EQ(ran.output, "hello\n");
}

}  // namespace
}  // namespace blomers::test
