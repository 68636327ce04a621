#include "subagents/polling/subagent.hpp"

#include <gmock/gmock.h>
#include <sys/eventfd.h>

#include <atomic>
#include <future>

#include "core/error.hpp"
#include "subagents/polling/sampler.hpp"
#include "tests/support/process.hpp"

namespace blomers::subagents {
namespace {

using namespace std::chrono_literals;
using namespace reports;

Reading busy(double used) {
  return {Cpu{.count = 2, .used = used}};
}

class ScriptedSource final : public Source {
 public:
  ScriptedSource(std::function<Reading()> read, int waker) : read_(std::move(read)), waker_(waker) {}

  Reading sample(Instant /*now*/) override { return read_(); }
  void add_wakers(std::vector<pollfd>& wakers) override { wakers.push_back({waker_, POLLIN, 0}); }
  Wake woken(const pollfd& waker) override {
    eventfd_t count = 0;
    eventfd_read(waker.fd, &count);
    return Wake::hurry;
  }

 private:
  std::function<Reading()> read_;
  int waker_;
};

class SubagentTest : public testing::Test, ReportSink {
 protected:
  SubagentTest() { subagent.configure({.pace = {.fixed = 1h}}, 3); }

  SharedReport report() const { return latest.get(Resource::cpu); }
  bool eventually_sampled(std::uint64_t samples) const {
    return test::eventually([&] { return report() && report()->health.samples >= samples; });
  }
  static SourceMaker scripted(const std::function<Reading()>& read, int waker = -1) {
    return [=] { return std::make_unique<ScriptedSource>(read, waker); };
  }

  NodeIdentity node{"id", "n1"};
  LatestReports latest;
  ManualClock clock;
  std::vector<Seconds> weights;
  Subagent subagent{Resource::cpu, {node, latest, *this, clock}, 5s};

 private:
  void reported(const NodeIdentity& /*node*/, const SharedReport& /*report*/) override {}
  void measured(const NodeIdentity& /*node*/, Resource /*resource*/, const Row& row) override {
    weights.push_back(row.weight);
  }
  void summarised(const NodeIdentity& /*node*/,
                  std::shared_ptr<const StatisticalReport> /*report*/) override {}
  void happened(const NodeIdentity& /*node*/, const Event& /*event*/) override {}
};

TEST_F(SubagentTest, ASampleWeighsTheMonotonicTimeSinceTheLastGoodOne) {
  subagent.deliver(busy(0), {});
  clock.advance(10s);
  clock.step(-1h);
  subagent.deliver(busy(1), {});
  EXPECT_DOUBLE_EQ(report()->recent->mean, 10 / 10.25);
  clock.advance(20s);
  subagent.deliver({.status = Status::failed}, {});
  clock.advance(30s);
  subagent.deliver(busy(0), {});
  EXPECT_THAT(weights, testing::ElementsAre(0.25s, 10s, 0.25s));
  EXPECT_EQ(report()->health.failures, 1U);
  EXPECT_EQ(subagent.statistics()->samples, 3U);
}

TEST_F(SubagentTest, ALateReadingMakesTheReportStaleWithItsOldValuesAndTime) {
  subagent.deliver(busy(0.5), {});
  const Timestamp measured_at = clock.utc();
  clock.advance(1h + 4s);
  subagent.check_punctuality();
  EXPECT_EQ(report()->status, Status::ok);
  clock.advance(2s);
  subagent.check_punctuality();
  EXPECT_EQ(report()->status, Status::stale);
  EXPECT_EQ(report()->time, measured_at);
  EXPECT_EQ(report()->get<Cpu>()->used, 0.5);
  subagent.deliver(busy(0.1), {});
  EXPECT_EQ(report()->status, Status::ok);
}

TEST_F(SubagentTest, AWakerCutsALongIntervalShortAndAFailureIsNotFinal) {
  const FileDescriptor waker(eventfd(0, EFD_NONBLOCK));
  std::atomic<bool> broken = true;
  const Sampler sampler("cpu",
                        scripted([&] { return broken ? throw Error("no luck") : busy(1); }, waker.get()),
                        subagent, false);
  ASSERT_TRUE(eventually_sampled(1));
  EXPECT_EQ(report()->error, "no luck");
  broken = false;
  eventfd_write(waker.get(), 1);
  ASSERT_TRUE(eventually_sampled(2));
  EXPECT_EQ(report()->status, Status::ok);
}

TEST_F(SubagentTest, AHungSourceIsLeftBehindAndNeverHeardFromAgain) {
  std::promise<void> release;
  const auto entered = std::make_shared<std::atomic<bool>>(false);
  std::optional<Sampler> sampler;
  sampler.emplace("cpu", scripted([entered, released = release.get_future().share()] {
                    *entered = true;
                    released.wait();
                    return busy(1);
                  }),
                  subagent, false);
  ASSERT_TRUE(test::eventually([&] { return entered->load(); }));
  clock.advance(6s);
  subagent.check_punctuality();
  sampler.reset();
  release.set_value();
  // The thread holds the other copies until it ends.
  ASSERT_TRUE(test::eventually([&] { return entered.use_count() == 1; }));
  EXPECT_EQ(report()->status, Status::stale);
}

}  // namespace
}  // namespace blomers::subagents
