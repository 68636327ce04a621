// Three users' jobs through random faults, judged by the marks that the tasks themselves leave.
// BLOMERS_TEST_SEED chooses the faults.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <map>
#include <thread>

#include "core/json.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "tests/system/absence/lab.hpp"

namespace blomers::test {
namespace {

constexpr int tasks_per_user = 120;
constexpr int cores_in_pool = 4;

using Counts = std::map<std::string, int>;

std::uint64_t seed() {
  const char* given = std::getenv("BLOMERS_TEST_SEED");
  return given != nullptr ? parse_number<std::uint64_t>(given).value() : 1;
}

class Chaos : public testing::Test {
 protected:
  struct User {
    std::int64_t job = 0;
    std::optional<Process> dispatcher;
    Counts starts_at_backup;
    Counts starts_at_restore;
    bool lost_supervisor = false;
  };

  void SetUp() override {
    if (!Accounts::can_be_made()) GTEST_SKIP() << "several users need root";
    lab_.emplace();
    for (const std::string& name : Lab::users) {
      // Eve's tasks cannot be concluded without her dispatcher.
      users_[name].job = lab_->submit(name, "job",
                                      fmt::format(R"(
        <task name="t" count="{}" estimate="0.3s">
          <command>echo "t[$BLOMERS_INDEX]" >>starts; ! rm kill-supervisor 2>/dev/null || kill -9 $PPID
            sleep 0.3; echo "t[$BLOMERS_INDEX]" >>ends</command>{}
        </task>)",
                                                  tasks_per_user, name == "eve" ? "<post>true</post>" : ""));
      recover(name);
    }
  }

  Counts marks(const std::string& user, const std::string& file) const {
    Counts counts;
    for (const std::string& task : lab_->lines(user, file)) ++counts[task];
    return counts;
  }

  const std::string& any_user() { return Lab::users[random_.below(Lab::users.size())]; }

  void send_away(const std::string& name) {
    const int signal = std::array{SIGHUP, SIGSTOP, SIGKILL}[random_.below(3U)];
    story_ += fmt::format("signal {} to {}; ", signal, name);
    Process& dispatcher = *users_[name].dispatcher;
    dispatcher.signal(SIGCONT);
    dispatcher.signal(signal);
    if (signal != SIGSTOP) dispatcher.wait();
  }

  void recover(const std::string& name) {
    lab_->empty_spool(name);
    std::optional<Process>& dispatcher = users_[name].dispatcher;
    if (dispatcher && dispatcher->running()) return dispatcher->signal(SIGCONT);
    dispatcher.emplace(lab_->dispatching(name, {"dispatch"}));
  }

  void make_fault() {
    const std::string& name = any_user();
    const int kind = random_.below(20);
    if (kind < 12) return send_away(name);
    story_ += fmt::format("fault {} for {}; ", kind, name);
    if (kind < 16) return lab_->fill_spool(name);
    if (kind == 16) {
      users_[name].lost_supervisor = true;
      return lab_->write(name, "kill-supervisor");
    }
    RunningService& service =
        kind == 17 ? static_cast<RunningService&>(lab_->scheduler()) : lab_->agent(kind - 18);
    service.kill();
    service.start();
  }

  void make_faults(int count) {
    for (int i = 0; i < count; ++i) {
      make_fault();
      std::this_thread::sleep_for(Seconds{random_.unit() * 0.6});
      recover(any_user());
      recover(any_user());
      std::this_thread::sleep_for(Seconds{random_.unit() * 0.6});
    }
  }

  /// Two users stay away, in the midst of their work, until the third has had every core.
  void expect_no_one_to_wait_for_the_absent() {
    for (const std::string& name : Lab::users) recover(name);
    ASSERT_TRUE(eventually([&] {
      return std::ranges::none_of(
          users_, [&](const auto& user) { return lab_->job(user.second.job).contains("stuck"); });
    }));
    const std::string& present = any_user();
    for (const std::string& name : Lab::users) {
      if (name != present) send_away(name);
    }
    const Outcome outcome = lab_->use_whole_pool(present, 1);
    ASSERT_EQ(outcome.status, 0) << story_ << outcome.errors
                                 << lab_->blomers(present, {"explain", "whole"}).output;
    for (const std::string& name : Lab::users) recover(name);
  }

  void expect_marks_to_agree(const std::string& name) {
    User& user = users_[name];
    const Json job = lab_->job(user.job);
    ASSERT_EQ(job["runs"].size(), tasks_per_user);
    std::map<std::string, Json> last_attempts;
    for (const Json& attempt : job["attempts"]) last_attempts[attempt["task"]] = attempt;
    Counts starts = marks(name, "starts");
    Counts ends = marks(name, "ends");
    int doubled_later = 0;
    for (const Json& run : job["runs"]) {
      const std::string task = run["task"];
      SCOPED_TRACE(fmt::format("{} of {}: {}", task, name, dump_json(last_attempts[task])));
      // The supervisor may be killed between recording a task and starting it.
      EXPECT_TRUE(starts[task] >= 1 || last_attempts[task].value("message", "").ends_with("never began"));
      // A task may fail only with its supervisor, and its user is then told that its outcome is unknown.
      EXPECT_TRUE(run["state"] == "done"
                      ? ends[task] >= 1
                      : user.lost_supervisor && last_attempts[task]["outcome"] == "unknown");
      if (starts[task] <= 1) continue;
      EXPECT_TRUE(starts[task] == 2 && job.contains("restored") && user.starts_at_backup[task] == 0);
      doubled_later += user.starts_at_restore[task] == 0 ? 1 : 0;
    }
    EXPECT_LE(doubled_later, cores_in_pool) << "more than were starting at the moment of the restore";
  }

  Random random_{seed()};
  std::optional<Lab> lab_;
  std::map<std::string, User> users_;
  std::string story_;
};

TEST_F(Chaos, NoTaskIsLostFeignedOrSecretlyDoubledAndNobodyWaitsForTheAbsent) {
  make_faults(8);
  ASSERT_NO_FATAL_FAILURE(expect_no_one_to_wait_for_the_absent());
  make_faults(4);
  for (auto& [name, user] : users_) user.starts_at_backup = marks(name, "starts");
  lab_->back_up();
  make_faults(5);
  lab_->restore();
  for (auto& [name, user] : users_) user.starts_at_restore = marks(name, "starts");
  lab_->scheduler().start();
  make_faults(6);
  ASSERT_NO_FATAL_FAILURE(expect_no_one_to_wait_for_the_absent());
  make_faults(8);

  SCOPED_TRACE(story_);
  for (const std::string& name : Lab::users) recover(name);
  for (const std::string& name : Lab::users) {
    const Outcome outcome = lab_->blomers(name, {"wait", "job", "--timeout", "120s"});
    ASSERT_TRUE(lab_->job(users_[name].job).contains("ended"))
        << outcome.errors << lab_->blomers(name, {"explain", "job"}).output
        << users_[name].dispatcher->errors();
    expect_marks_to_agree(name);
  }
}

}  // namespace
}  // namespace blomers::test
