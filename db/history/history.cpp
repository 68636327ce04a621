#include "db/history/history.hpp"

#include <algorithm>
#include <set>

#include "core/log.hpp"
#include "core/process/system.hpp"
#include "db/sqlite/database_files.hpp"

namespace blomers::history {
namespace {

constexpr Seconds trimming_period = std::chrono::minutes{30};
// A clock that jumps ahead must not expire the history. So data ages at most this many times faster than the
// monotonic clock, until the new time has lasted for a day.
constexpr double fastest_ageing = 4;
constexpr Seconds clock_trust_delay = std::chrono::days{1};

/// Block IDs rise from run to run, which keeps the file compact. The random part tells apart two runs
/// that start at the same time, as they do on a machine with no real-time clock.
std::int64_t first_block_id(const Clock& clock) {
  const auto seconds = static_cast<std::int64_t>(std::clamp(unix_seconds(clock.utc()), 0.0, 0x1p33));
  return (seconds << 28) + std::stoll(random_token(3), nullptr, 16) * 16;
}

}  // namespace

History::History(std::filesystem::path file, const Clock& clock, StoreKind kind)
    : file_(std::move(file)),
      clock_(clock),
      kind_(kind),
      recorder_(first_block_id(clock)),
      trimmed_(clock.monotonic()),
      clock_agreed_(trimmed_) {}

StoreHealth History::health() const {
  const std::lock_guard lock(health_mutex_);
  return health_;
}

void History::save(const Retention& retention) {
  update(retention,
         [this](Store& store) { recorder_.drain([&](const Batch& batch) { store.save(batch); }); });
}

void History::update(const Retention& retention, const std::function<void(Store&)>& write) {
  const bool saved = use_store([&](Store& store) {
    write(store);
    trim(store, retention);
    const Bytes size = store.size();
    const std::lock_guard lock(health_mutex_);
    health_.size = size;
  });
  if (saved) set_error("");
}

void History::trim(Store& store, const Retention& retention) {
  const Instant instant = clock_.monotonic();
  const auto before = store.trimmed_at();
  if (before && instant - trimmed_ < trimming_period && !store.is_near_cap(retention.size)) return;
  Timestamp now = clock_.utc();
  const Timestamp plausible = before.value_or(now) + fastest_ageing * (instant - trimmed_);
  if (now <= plausible) clock_agreed_ = instant;
  if (instant - clock_agreed_ < clock_trust_delay) now = std::min(now, plausible);
  store.trim(now, retention);
  trimmed_ = instant;
}

bool History::use_store(const std::function<void(Store&)>& work) {
  for (bool first_try = true;; first_try = false) {
    try {
      if (!store_) store_.emplace(file_, kind_);
      work(*store_);
      return true;
    } catch (const db::StoreError& error) {
      if (error.fault() != db::StoreFault::damaged || !first_try) {
        set_error(error.what());
        return false;
      }
      set_aside(error.what());
    }
  }
}

void History::set_aside(const std::string& cause) {
  std::string stamp = format_timestamp(std::chrono::floor<std::chrono::seconds>(clock_.utc()));
  std::erase(stamp, ':');
  const std::string aside = fmt::format("{}.damaged-{}-{}", file_.string(), stamp, random_token(2));
  // Moved before it is closed, since closing would write its log into it and delete the log.
  std::error_code failure;
  for (const std::string_view ending : db::side_file_endings)
    std::filesystem::rename(db::side_file(file_, ending), db::side_file(aside, ending), failure);
  std::filesystem::rename(file_, aside, failure);
  store_.reset();
  if (failure && failure != std::errc::no_such_file_or_directory) return;
  const std::string loss = fmt::format("{}; what is left of it is set aside as {}", cause, aside);
  log::warning("{}, and a new history begins; to get the old one back, restore a backup", loss);
  const std::lock_guard lock(health_mutex_);
  health_.loss = loss;
}

void History::set_error(std::string error) {
  std::unique_lock lock(health_mutex_);
  if (std::exchange(health_.error, error).empty() == error.empty()) return;
  lock.unlock();
  if (error.empty()) {
    log::info("the history is being written again");
  } else {
    log::warning("cannot write the history, so new samples are kept in memory: {}", error);
  }
}

QueryResult History::query(const Query& query) {
  std::array<Timestamp, tiers.size()> dropped_until;
  for (std::size_t tier = 0; tier < tiers.size(); ++tier) dropped_until[tier] = recorder_.lost_until(tier);
  std::vector<StoredSeries> stored;
  use_store([&](Store& store) {
    for (std::size_t tier = 0; tier < tiers.size(); ++tier) {
      dropped_until[tier] = std::max(dropped_until[tier], store.dropped_until(tier));
    }
    stored = store.series(query.node);
  });
  const TierChoice choice = choose_tier(query, dropped_until);
  Batch unsaved = recorder_.unsaved(query.node);
  std::erase_if(unsaved.blocks, [&](const Block& block) { return block.tier != choice.tier; });

  QueryResult answer{choice.resolution};
  for (const std::string& name : query.series)
    answer.curves.push_back(curve(query, name, choice, unsaved, stored));
  return answer;
}

Curve History::curve(const Query& query, const std::string& name, TierChoice choice, const Batch& unsaved,
                     const std::vector<StoredSeries>& stored) {
  Curve curve{name};
  std::optional<CurveBuilder> builder;
  const auto start = [&](reports::Unit unit) {
    curve.unit = unit;
    if (!builder) builder.emplace(query, choice, unit);
  };
  std::set<std::int64_t> newer_in_memory;
  for (const Block& block : unsaved.blocks) {
    const auto column = std::ranges::find(*block.columns, name, &reports::Series::name);
    if (column == block.columns->end()) continue;
    start(column->unit);
    builder->add(block.bytes, block.columns->size(), column - block.columns->begin());
    newer_in_memory.insert(block.id);
  }
  const auto known =
      std::ranges::find_if(stored, [&](const StoredSeries& entry) { return entry.series.name == name; });
  if (known != stored.end()) {
    start(known->series.unit);
    const auto take = [&](const StoredBlock& block) {
      const auto column = std::ranges::find(block.series, known->id);
      if (column == block.series.end() || newer_in_memory.contains(block.id)) return;
      builder->add(block.bytes, block.series.size(), column - block.series.begin());
    };
    use_store([&](Store& store) {
      store.read_blocks(query.node, reports::parse_resource(reports::split_series_name(name).resource),
                        choice.tier, query.from, query.to + tiers[choice.tier].step, take);
    });
  }
  if (builder) curve.points = builder->points();
  return curve;
}

std::vector<reports::Series> History::series(const std::string& node) {
  std::vector<reports::Series> all;
  use_store([&](Store& store) {
    for (StoredSeries& entry : store.series(node)) all.push_back(std::move(entry.series));
  });
  for (const Block& block : recorder_.unsaved(node).blocks) {
    if (block.tier == tiers.size() - 1) all.insert(all.end(), block.columns->begin(), block.columns->end());
  }
  std::ranges::sort(all, {}, &reports::Series::name);
  all.erase(std::ranges::unique(all, {}, &reports::Series::name).begin(), all.end());
  return all;
}

std::vector<reports::Event> History::events(const std::string& node, Timestamp from, Timestamp to,
                                            reports::EventChoice choice) {
  std::vector<reports::Event> found;
  use_store([&](Store& store) { found = store.events(node, from, to, most_events, choice); });
  std::ranges::reverse(found);
  for (NodeEvent& entry : recorder_.unsaved(node).events) {
    if (choice_of(entry.event.kind) == choice && entry.event.time >= from && entry.event.time <= to)
      found.push_back(std::move(entry.event));
  }
  if (found.size() > most_events) found.erase(found.begin(), found.end() - most_events);
  return found;
}

}  // namespace blomers::history
