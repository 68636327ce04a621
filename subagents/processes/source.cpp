#include "subagents/processes/source.hpp"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/process/thread_time.hpp"
#include "reports/top_events.hpp"
#include "subagents/cpu/limits.hpp"
#include "subagents/kernel/item_name.hpp"
#include "subagents/processes/tally.hpp"
#include "subagents/processes/users.hpp"

namespace blomers::subagents::kernel {
namespace {

using reports::Consumer;

constexpr std::size_t programs_by_each_measure = 8;
constexpr std::size_t users_by_each_measure = 5;

constexpr Seconds busy_interval{15};
constexpr Seconds least_between_changes{5};
/// A token bucket keeps a machine that never stops changing to `busy_interval`.
constexpr double most_early_scans = 4;
/// The span of a second look, after one whose span was too long to show the present.
constexpr Seconds second_look{1};
// With very many processes, the intervals grow so that scans take no more than these shares of a core.
constexpr double busy_cost_share = 0.001;
constexpr double change_cost_share = 0.005;

void add_to_user(GroupUse& user, const GroupUse& group) {
  user.processes += group.processes;
  user.blocked += group.blocked;
  user.ticks += group.ticks;
  user.unshared = user.unshared + group.unshared + group.shared;
  user.io = user.io && group.io
                ? std::optional(IoBytes{user.io->read + group.io->read, user.io->written + group.io->written})
                : std::nullopt;
}

class KernelProcesses final : public Source {
 public:
  explicit KernelProcesses(const SourceOptions& options)
      : root_(options.root),
        hints_(options.process_hints ? options.process_hints : std::make_shared<ProcessHints>()),
        names_(root_),
        slices_(root_) {}

  reports::Reading sample(Instant now) override {
    wanted_.reset();
    const bool changed = std::exchange(changed_, false);
    const Seconds started = thread_time();
    reports::Reading reading = measure(now);
    // A scan takes several times the memory that is kept of it.
    ::malloc_trim(0);
    cost_ = thread_time() - started;
    if (const auto* processes = std::get_if<reports::Processes>(&reading.values);
        processes != nullptr && processes->span)
      plan_next(*processes->span, changed);
    return reading;
  }

  std::optional<Instant> wanted_at() const override { return wanted_; }

  void add_poll_fds(std::vector<pollfd>& poll_fds) override {
    // One change is enough to wake for.
    if (!changed_) poll_fds.push_back({.fd = hints_->changes().get(), .events = POLLIN});
  }

  Wake on_ready(const pollfd& /*poll_fd*/) override {
    changed_ = true;
    const Seconds gap = early_scans_left_ >= 1 ? least_between_changes : busy_interval;
    if (scanned_) want_after(std::max(gap, cost_ / change_cost_share));
    return Wake::ignore;
  }

 private:
  reports::Reading measure(Instant now) {
    hints_->take_change();
    const TaskJobs tasks = hints_->tasks();
    const std::vector<ScannedProcess> scan = scan_processes(root_ / "proc");
    const std::optional<Instant> before = std::exchange(scanned_, now);
    if (scan.empty()) {
      return {.status = reports::Status::absent,
              .error = "there are no processes under " + (root_ / "proc").string()};
    }
    if (root_ == "/" && scan.front().pid != 1) {
      return {.status = reports::Status::absent,
              .error =
                  "/proc hides the processes of other users; add the agent's user to the group in its mount "
                  "option gid="};
    }
    // A task whose supervisor has gone is never reported as ended.
    for (const auto& [pid, job] : tasks) {
      if (!std::ranges::binary_search(scan, pid, {}, &ScannedProcess::pid)) hints_->name_task(pid, "");
    }
    span_ = before && now > *before ? std::optional<Seconds>(now - *before) : std::nullopt;
    capacity_ = usable_cores(root_);
    return {summarise(tally_.advance(scan, tasks), now)};
  }

  reports::Processes summarise(const Groups& groups, Instant now) {
    reports::Processes processes{.span = span_};
    GroupUse all;
    std::map<uid_t, GroupUse> users;
    for (const auto& [key, use] : groups) {
      add_to_user(all, use);
      add_to_user(users[key.user], use);
      Consumer& item = processes.items.emplace_back(consumer_of(use));
      item.name = item_name(key.name);
      item.user = std::to_string(key.user);
      item.pid = use.pid;
      if (key.is_job) item.program = item_name(use.program.empty() ? key.name : use.program);
    }
    const std::map<uid_t, IoBytes> slices = slices_.advance();
    for (auto& [user, use] : users) {
      if (const auto slice = slices.find(user); !use.io && slice != slices.end()) use.io = slice->second;
      processes.users.emplace_back(consumer_of(use)).name = std::to_string(user);
    }
    const Consumer total = consumer_of(all);
    processes.count = total.processes;
    processes.used = total.used;
    busy_ = total.cores >= busy_cores;

    // Only the leaders' users are looked up.
    const auto name_user = [&](std::string& user) {
      user = names_.of(static_cast<uid_t>(std::stoul(user)), now);
    };
    processes.items = reports::leaders(std::move(processes.items), programs_by_each_measure);
    processes.users = reports::leaders(std::move(processes.users), users_by_each_measure);
    for (Consumer& item : processes.items) name_user(item.user);
    for (Consumer& user : processes.users) name_user(user.name);
    return processes;
  }

  Consumer consumer_of(const GroupUse& use) const {
    Consumer consumer{
        .processes = use.processes, .blocked = use.blocked, .memory = use.unshared + use.shared};
    if (!span_) return consumer;
    // More digits would be noise, and would fill the history.
    const auto rounded = [](double value, double parts) { return std::round(value * parts) / parts; };
    const double cores = static_cast<double>(use.ticks) / ticks_per_second_ / span_->count();
    consumer.cores = rounded(cores, 1e3);
    if (capacity_) consumer.used = rounded(std::min(cores / *capacity_, 1.0), 1e4);
    if (use.io) {
      consumer.read_rate = BytesPerSecond{std::round(static_cast<double>(use.io->read) / span_->count())};
      consumer.write_rate = BytesPerSecond{std::round(static_cast<double>(use.io->written) / span_->count())};
    }
    return consumer;
  }

  void plan_next(Seconds span, bool changed) {
    early_scans_left_ =
        std::clamp(early_scans_left_ + span / busy_interval - (changed ? 1 : 0), 0.0, most_early_scans);
    // An agent that does not measure the processors hears of no change, so it must keep looking.
    const bool busy = busy_ || hints_->is_busy().value_or(true);
    const Seconds interval = std::max(busy_interval, cost_ / busy_cost_share);
    if ((changed || busy) && span > 2 * interval) {
      wanted_ = *scanned_ + second_look;
    } else if (span < second_look / 2) {
      want_after(least_between_changes);  // the first report mostly shows the agent's own start
    } else if (busy || changed) {
      want_after(interval);
    }
  }

  /// On the grid of whole seconds that the other subagents wake on.
  void want_after(Seconds delay) {
    const Instant time{std::chrono::round<std::chrono::seconds>((*scanned_ + delay).time_since_epoch())};
    wanted_ = std::min(time, wanted_.value_or(time));
  }

  std::filesystem::path root_;
  std::shared_ptr<ProcessHints> hints_;
  UserNames names_;
  SliceIo slices_;
  ProcessTally tally_;
  double ticks_per_second_ = static_cast<double>(::sysconf(_SC_CLK_TCK));

  // Of the latest scan:
  std::optional<Instant> scanned_;
  std::optional<Seconds> span_;
  std::optional<double> capacity_;
  Seconds cost_{};
  bool busy_ = false;

  bool changed_ = false;
  double early_scans_left_ = most_early_scans;
  std::optional<Instant> wanted_;
};

}  // namespace
}  // namespace blomers::subagents::kernel

std::unique_ptr<blomers::subagents::Source> blomers::subagents::make_processes_source(
    const SourceOptions& options) {
  return std::make_unique<kernel::KernelProcesses>(options);
}
