#include "db/history/copy/copy_store.hpp"

#include <algorithm>
#include <utility>

namespace blomers::history {
namespace {

/// Times are stored to the millisecond.
constexpr Seconds same_moment{0.0005};

std::vector<Period> periods_of(const Block& block) {
  std::vector<Period> periods;
  for (BlockReader reader(block.bytes, block.tier, block.columns->size()); reader.next();)
    periods.push_back(reader.period(*block.columns));
  return periods;
}

}  // namespace

void CopyStore::add_samples(const Block& samples, Timestamp now) {
  const std::vector<Period> all = periods_of(samples);
  std::span<const Period> periods = all;
  if (periods.empty()) return;
  // An agent begins a subscription with its latest report, which may have been stored before a restart.
  const Timestamp first = periods.front().last;
  if (last_sample(samples.node, samples.resource, first) > first - same_moment) periods = periods.subspan(1);

  for (std::size_t tier = 0; tier < tiers.size(); ++tier) {
    const auto kept = std::ranges::upper_bound(periods, now - tiers[tier].keep, {}, &Period::last);
    if (kept != periods.begin()) store_.note_dropped(tier, std::prev(kept)->last);
    if (kept != periods.end()) merge(samples, tier, {kept, periods.end()});
  }
}

void CopyStore::merge(const Block& samples, std::size_t tier, std::span<const Period> periods) {
  const Block blank{0, samples.node, samples.resource, tier, samples.columns};
  BlockWriter writer(blank);
  Period open;
  if (std::optional<Block> stored = store_.block_before(blank, periods.front().last)) {
    stored->last = periods.front().last;
    if (BlockWriter earlier(*std::move(stored)); !earlier.is_full()) {
      open = earlier.reopen();
      writer = std::move(earlier);
    }
  }
  const Seconds step = tiers[tier].step;
  for (const Period& period : periods) {
    if (open.count > 0 && (tier == 0 || period_start(period.last, step) != period_start(open.last, step))) {
      writer.append(std::exchange(open, {}));
      if (writer.is_full()) store_.put(std::exchange(writer, BlockWriter(blank)).block());
    }
    open.add(period);
  }
  if (open.count == 0) return;
  writer.append(open);
  store_.put(writer.block());
}

void CopyStore::add_event(const NodeEvent& entry) {
  const reports::Event& event = entry.event;
  const bool is_known =
      database_
          .query(
              "SELECT 1 FROM events WHERE node = ? AND time = ? AND kind = ? AND resource = ? AND (? OR item "
              "= ?)",
              entry.node, unix_seconds(event.time), static_cast<int>(event.kind),
              static_cast<int>(event.resource), event.kind == reports::EventKind::top, event.item)
          .next();
  if (!is_known) store_.put(entry);
}

std::optional<Timestamp> CopyStore::last_sample(const std::string& node, reports::Resource resource,
                                                Timestamp until) {
  auto row = database_.query(
      "SELECT last FROM blocks WHERE tier = ? AND node = ? AND resource = ? AND last <= ? "
      "ORDER BY last DESC LIMIT 1",
      tiers.size() - 1, node, static_cast<int>(resource), unix_seconds(until + same_moment));
  return row.next() ? std::optional(from_unix_seconds(row.real(0))) : std::nullopt;
}

std::int64_t CopyStore::add_hole(const Hole& hole) {
  database_.run("INSERT INTO holes VALUES (NULL, ?, ?, ?, ?, ?)", hole.node, static_cast<int>(hole.kind),
                static_cast<int>(hole.resource), unix_seconds(hole.from), unix_seconds(hole.to));
  return database_.last_row_id();
}

void CopyStore::update_hole(const Hole& hole) {
  if (hole.is_empty()) {
    database_.run("DELETE FROM holes WHERE id = ?", hole.id);
  } else {
    database_.run("UPDATE holes SET since = ?, until = ? WHERE id = ?", unix_seconds(hole.from),
                  unix_seconds(hole.to), hole.id);
  }
}

std::vector<Hole> CopyStore::holes() {
  std::vector<Hole> found;
  auto row = database_.query(
      "SELECT id, node, kind, resource, since, until FROM holes "
      "WHERE kind BETWEEN 0 AND ? AND resource BETWEEN 0 AND ? ORDER BY until",
      static_cast<int>(Hole::Kind::top_events), reports::all_resources.size() - 1);
  while (row.next()) {
    found.push_back({row.integer(0), row.text(1), static_cast<Hole::Kind>(row.integer(2)),
                     static_cast<reports::Resource>(row.integer(3)), from_unix_seconds(row.real(4)),
                     from_unix_seconds(row.real(5))});
  }
  return found;
}

void CopyStore::save_report(const LastReport& report) {
  database_.run(
      "INSERT INTO last_reports VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET time = ?3, report = ?4",
      report.node, static_cast<int>(report.resource), unix_seconds(report.time), report.json);
}

std::vector<LastReport> CopyStore::last_reports(const std::string& node) {
  std::vector<LastReport> found;
  auto row = database_.query(
      "SELECT resource, time, report FROM last_reports WHERE node = ? AND resource BETWEEN 0 AND ?", node,
      reports::all_resources.size() - 1);
  while (row.next()) {
    found.push_back(
        {node, static_cast<reports::Resource>(row.integer(0)), from_unix_seconds(row.real(1)), row.text(2)});
  }
  return found;
}

void CopyStore::prune(Timestamp before) {
  database_.run("DELETE FROM holes WHERE until < ?", unix_seconds(before));
  database_.run("DELETE FROM last_reports WHERE time < ?", unix_seconds(before));
}

}  // namespace blomers::history
