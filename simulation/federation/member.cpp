#include "simulation/federation/member.hpp"

namespace blomers::federation::simulator {
namespace {

struct Crash {};

}  // namespace

Member::Member(World& world, int number, Machine machine, int peer)
    : world_(world),
      number_(number),
      machine_(std::move(machine)),
      peer_(peer),
      contact_{std::to_string(number), "site-" + std::to_string(number)},
      cores_free_(machine_.cores) {}

void Member::start() {
  if (site_) return;
  std::vector<Agreement> stored;
  stored.reserve(store_.size());
  for (const auto& [key, agreement] : store_) stored.push_back(agreement);
  site_ = std::make_unique<Site>(
      Context{contact_, world_.clock, *this, *this, world_.random.fork(), world_.strategy, world_.rules},
      std::move(stored));
  act([&](Site& site) {
    if (peer_ >= 0) site.overlay().join(world_.member(peer_).contact());
  });
  for (const auto& [id, booking] : queue_) {
    if (booking.serial == 0) seek_host(id);
  }
}

void Member::act(const std::function<void(Site&)>& action) {
  if (!site_) return;
  try {
    action(*site_);
    wake_when_due();
  } catch (const Crash&) {
    kill();
    world_.after(world_.faults.longest_outage * world_.random.unit(), [this] { start(); });
  }
}

void Member::wake_when_due() {
  const Instant due = site_->next_due();
  if (due >= wake_at_) return;
  wake_at_ = due;
  // A little late, so that rounding cannot wake it before it is due.
  world_.after(std::max(due - world_.clock.monotonic(), Seconds{0}) + Seconds{1e-6}, [this, due] {
    if (wake_at_ != due) return;
    wake_at_ = Instant::max();
    act([](Site& site) { site.tick(); });
  });
}

void Member::submit(JobId id) {
  enqueue(id, true);
}

void Member::cancel(JobId id) {
  Job& job = world_.job(id);
  if (job.outcome) return;
  act([&](Site& site) {
    if (site.delegations().recall(id) || !queue_.contains(id)) return;
    site.negotiator().withdraw(id);
    dequeue(id);
    job.cancelled = true;
    job.outcome = Stage::cancelled;
  });
}

void Member::quote(const Work& work, std::function<void(std::optional<Timestamp>)> answer) {
  const Job& job = world_.job(std::stoll(work.shape));
  const std::optional<Timestamp> start = start_time(job);
  answer(start ? std::optional(*start + job.length) : std::nullopt);
}

std::optional<std::string> Member::profile(const Query& survey) {
  if (!survey.work.kind.empty() && survey.work.kind != machine_.system) return std::nullopt;
  return machine_.system;
}

bool Member::commit(Agreement& agreement) {
  const Faults& faults = world_.faults;
  if (world_.random.chance(faults.crash / 2)) throw Crash{};
  if (world_.random.chance(faults.full_disk)) return false;
  if (agreement.side == Agreement::Side::host) {
    commit_as_host(agreement);
  } else if (!commit_at_home(agreement)) {
    return false;
  }
  store_[{agreement.partner.id, agreement.proposal.agreement}] = agreement;
  if (world_.random.chance(faults.crash / 2)) throw Crash{};
  return true;
}

bool Member::commit_at_home(const Agreement& agreement) {
  Job& job = world_.job(agreement.job);
  if (agreement.recalled) {
    job.cancelled = true;
    job.outcome = Stage::cancelled;
  } else if (agreement.stage == Stage::proposed) {
    const auto queued = queue_.find(agreement.job);
    if (queued == queue_.end() || queued->second.serial != 0) return false;
    dequeue(agreement.job);
  } else if (agreement.stage == Stage::returned) {
    enqueue(agreement.job, true);
  } else if (is_over(agreement.stage)) {
    job.outcome = agreement.stage;
  }
  return true;
}

void Member::commit_as_host(Agreement& agreement) {
  if (agreement.stage == Stage::accepted) {
    agreement.job = std::stoll(agreement.proposal.work.shape);
    enqueue(agreement.job, false);
  } else if (agreement.job != 0 && !agreement.settled) {
    dequeue(agreement.job);
  }
}

std::optional<Timestamp> Member::start_time(const Job& job) const {
  if (job.system != machine_.system || job.cores > machine_.cores) return std::nullopt;
  return std::max(world_.clock.utc(), cores_free_[job.cores - 1]);
}

void Member::enqueue(JobId id, bool may_leave) {
  Job& job = world_.job(id);
  job.peak_queues = std::max(job.peak_queues, ++job.queues);
  Booking& booking = queue_[id] = {};
  const std::optional<Timestamp> start = start_time(job);
  const bool is_late = start && job.deadline && *start + job.length > *job.deadline;
  if (!start || (may_leave && is_late)) return seek_host(id);

  booking.serial = world_.random.next() | 1;
  std::fill_n(cores_free_.begin(), job.cores, *start + job.length);
  std::ranges::sort(cores_free_);
  world_.after(*start + job.length - world_.clock.utc(),
               [this, id, serial = booking.serial] { finish(id, serial); });
}

void Member::dequeue(JobId id) {
  if (queue_.erase(id) > 0) --world_.job(id).queues;
}

void Member::seek_host(JobId id) {
  world_.after(Seconds{0}, [this, id] {
    if (!queue_.contains(id)) return;
    const Job& job = world_.job(id);
    act([&](Site& site) {
      site.negotiator().seek(id, {{job.system, std::to_string(id), job.length * job.cores}, job.deadline});
    });
  });
}

void Member::finish(JobId id, std::uint64_t booking) {
  const auto queued = queue_.find(id);
  if (queued == queue_.end() || queued->second.serial != booking) return;
  Job& job = world_.job(id);
  const bool is_hosted = job.home != number_;
  std::optional<Stage>& outcome = queued->second.outcome;
  if (site_ && !outcome) {
    outcome = is_hosted && world_.random.chance(world_.faults.give_back) ? Stage::returned : Stage::done;
    if (outcome == Stage::done) {
      ++job.completions;
      job.ran_at = number_;
      job.ended = world_.clock.utc();
    }
  }
  if (site_ && !is_hosted) {
    job.outcome = Stage::done;
    return dequeue(id);
  }
  act([id, stage = outcome](Site& site) { site.hosted_jobs().report(id, *stage, ""); });
  // A dead site finishes nothing, and a report that could not be stored is made again.
  if (queue_.contains(id)) world_.after(Seconds{60}, [this, id, booking] { finish(id, booking); });
}

}  // namespace blomers::federation::simulator
