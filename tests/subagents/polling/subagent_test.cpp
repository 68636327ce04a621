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
  ScriptedSource(std::function<Reading()> read, int poll_fd) : read_(std::move(read)), poll_fd_(poll_fd) {}

  Reading sample(Instant /*now*/) override { return read_(); }
  void add_poll_fds(std::vector<pollfd>& poll_fds) override { poll_fds.push_back({poll_fd_, POLLIN, 0}); }
  Wake on_ready(const pollfd& poll_fd) override {
    eventfd_t count = 0;
    eventfd_read(poll_fd.fd, &count);
    return Wake::hurry;
  }

 private:
  std::function<Reading()> read_;
  int poll_fd_;
};

class SubagentTest : public testing::Test, ReportSink {
 protected:
  SubagentTest() { subagent.configure({.polling = {.fixed = 1h}}, 3); }

  SharedReport report() const { return latest.get(Resource::cpu); }
  bool eventually_sampled(std::uint64_t samples) const {
    return test::eventually([&] { return report() && report()->health.samples >= samples; });
  }
  static SourceMaker scripted(const std::function<Reading()>& read, int poll_fd = -1) {
    return [=] { return std::make_unique<ScriptedSource>(read, poll_fd); };
  }

  NodeIdentity node{"id", "n1"};
  LatestReports latest;
  ManualClock clock;
  std::vector<Seconds> weights;
  Subagent subagent{Resource::cpu, {node, latest, *this, clock}, 5s};

 private:
  void on_report(const NodeIdentity& /*node*/, const SharedReport& /*report*/) override {}
  void on_row(const NodeIdentity& /*node*/, Resource /*resource*/, const Row& row) override {
    weights.push_back(row.weight);
  }
  void on_statistics(const NodeIdentity& /*node*/,
                     std::shared_ptr<const StatisticalReport> /*report*/) override {}
  void on_event(const NodeIdentity& /*node*/, const Event& /*event*/) override {}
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
  subagent.mark_stale_if_late();
  EXPECT_EQ(report()->status, Status::ok);
  clock.advance(2s);
  subagent.mark_stale_if_late();
  EXPECT_EQ(report()->status, Status::stale);
  EXPECT_EQ(report()->time, measured_at);
  EXPECT_EQ(report()->get<Cpu>()->used, 0.5);
  subagent.deliver(busy(0.1), {});
  EXPECT_EQ(report()->status, Status::ok);
}

TEST_F(SubagentTest, AnEventCutsALongIntervalShortAndAFailureIsNotFinal) {
  const FileDescriptor poll_fd(eventfd(0, EFD_NONBLOCK));
  std::atomic<bool> broken = true;
  const Sampler sampler("cpu",
                        scripted([&] { return broken ? throw Error("no luck") : busy(1); }, poll_fd.get()),
                        subagent, false);
  ASSERT_TRUE(eventually_sampled(1));
  EXPECT_EQ(report()->error, "no luck");
  broken = false;
  eventfd_write(poll_fd.get(), 1);
  ASSERT_TRUE(eventually_sampled(2));
  EXPECT_EQ(report()->status, Status::ok);
}

TEST_F(SubagentTest, AHungSourceIsDetachedAndNeverDeliversAgain) {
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
  subagent.mark_stale_if_late();
  sampler.reset();
  release.set_value();
  // The thread holds the other copies until it ends.
  ASSERT_TRUE(test::eventually([&] { return entered.use_count() == 1; }));
  EXPECT_EQ(report()->status, Status::stale);
}

}  // namespace
}  // namespace blomers::subagents
