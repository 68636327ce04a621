#include "db/history/recorder.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace blomers::history {
namespace {

constexpr std::size_t most_unsaved_events = 10'000;

/// A block made by a change of columns may be the only owner of their names.
Bytes footprint(const Block& block) {
  return {static_cast<std::int64_t>(sizeof block + block.bytes.size() + 20 * block.columns->size())};
}

}  // namespace

void Recorder::record(const std::string& node, reports::Resource resource, const reports::Row& row) {
  const std::lock_guard lock(mutex_);
  Stream& stream = streams_[node][resource];
  // Within a block the columns are the same and time never goes back.
  const bool broken = stream.columns != row.columns || row.time < stream.latest;
  for (std::size_t tier = 0; tier < tiers.size(); ++tier) {
    Level& level = stream.levels[tier];
    const Seconds step = tiers[tier].step;
    if (broken || tier == 0 || period_start(row.time, step) != period_start(stream.latest, step)) {
      close_period(level, broken);
    }
    if (!level.writer) level.writer.emplace(Block{next_id_++, node, resource, tier, row.columns});
    level.period.add(row);
  }
  stream.columns = row.columns;
  stream.latest = row.time;
  stream.unsaved = true;
}

void Recorder::record(const std::string& node, const reports::Event& event) {
  const std::lock_guard lock(mutex_);
  events_.push_back({node, event});
  drop_excess();
}

void Recorder::close_period(Level& level, bool close_block) {
  if (!level.writer) return;
  level.writer->append(level.period);
  level.period.clear();
  if (!close_block && !level.writer->is_full()) return;
  const Block& block = level.writer->block();
  held_ = held_ + footprint(block);
  finished_[block.tier].push_back(block);
  level.writer.reset();
  drop_excess();
}

void Recorder::drop_excess() {
  for (std::size_t tier = 0; tier < tiers.size(); ++tier) {
    for (auto& blocks = finished_[tier]; held_ > limit_ && !blocks.empty(); blocks.pop_front()) {
      held_ = held_ - footprint(blocks.front());
      lost_until_[tier] = std::max(lost_until_[tier], blocks.front().last);
    }
  }
  while (events_.size() > most_unsaved_events) events_.pop_front();
}

/// With the period under way as their last row, so that a crash loses no more of a coarse tier than of
/// the raw one.
void Recorder::add_open_blocks(const Stream& stream, Batch& batch) {
  if (!stream.unsaved) return;
  for (const Level& level : stream.levels) {
    BlockWriter draft = *level.writer;
    draft.append(level.period);
    batch.blocks.push_back(draft.block());
  }
}

void Recorder::drain(const std::function<void(const Batch&)>& save) {
  Batch batch;
  std::unique_lock lock(mutex_);
  for (auto& blocks : finished_)
    std::ranges::move(std::exchange(blocks, {}), std::back_inserter(batch.blocks));
  std::ranges::move(std::exchange(events_, {}), std::back_inserter(batch.events));
  held_ = {};
  const std::size_t finished = batch.blocks.size();
  for (auto& [node, streams] : streams_) {
    for (auto& [resource, stream] : streams) {
      add_open_blocks(stream, batch);
      stream.unsaved = false;
    }
  }
  lock.unlock();
  try {
    save(batch);
  } catch (...) {
    lock.lock();
    for (; batch.blocks.size() > finished; batch.blocks.pop_back()) {
      streams_[batch.blocks.back().node][batch.blocks.back().resource].unsaved = true;
    }
    for (; !batch.blocks.empty(); batch.blocks.pop_back()) {
      Block& block = batch.blocks.back();
      held_ = held_ + footprint(block);
      finished_[block.tier].push_front(std::move(block));
    }
    events_.insert(events_.begin(), batch.events.begin(), batch.events.end());
    drop_excess();
    throw;
  }
}

Batch Recorder::unsaved(const std::string& node) const {
  const std::lock_guard lock(mutex_);
  Batch batch;
  const auto is_wanted = [&](const auto& entry) { return entry.node == node; };
  for (const auto& blocks : finished_)
    std::ranges::copy_if(blocks, std::back_inserter(batch.blocks), is_wanted);
  std::ranges::copy_if(events_, std::back_inserter(batch.events), is_wanted);
  if (const auto found = streams_.find(node); found != streams_.end()) {
    for (const auto& [resource, stream] : found->second) add_open_blocks(stream, batch);
  }
  return batch;
}

Timestamp Recorder::lost_until(std::size_t tier) const {
  const std::lock_guard lock(mutex_);
  return lost_until_[tier];
}

}  // namespace blomers::history
