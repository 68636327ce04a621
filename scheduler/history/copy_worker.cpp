#include "scheduler/history/copy_worker.hpp"

#include <algorithm>
#include <utility>

#include "core/log.hpp"
#include "reports/formats/json.hpp"

namespace blomers::service {
namespace {

using history::Hole;

constexpr std::size_t most_waiting_copy_queries = 256;
constexpr Bytes most_unwritten = mebibytes(64);
constexpr Bytes journal_reserve = mebibytes(512);
/// A checkpoint syncs the disk, which the journal shares.
constexpr Seconds checkpoint_period{4};
/// Events are written apart from samples, so some that are older than the last sample may be missing.
constexpr Seconds event_overlap = std::chrono::minutes{5};

Bytes footprint_of(const CopyBatch& batch) {
  constexpr std::size_t typical_record = 1000;
  std::size_t size = sizeof batch + typical_record * (batch.events.size() + batch.last_reports.size()) +
                     sizeof(Hole) * (batch.new_holes.size() + batch.narrowed_holes.size());
  for (const history::Block& block : batch.samples) size += sizeof block + block.bytes.capacity();
  return {static_cast<std::int64_t>(size)};
}

Hole with_start(Hole hole, history::CopyStore& copy, Timestamp oldest) {
  if (hole.from == Timestamp{})
    hole.from = copy.last_sample(hole.node, hole.resource, hole.to).value_or(oldest);
  if (hole.kind != Hole::Kind::samples) hole.from = std::min(hole.from, hole.to) - event_overlap;
  hole.from = std::max(hole.from, oldest);
  return hole;
}

}  // namespace

bool CopyBatch::empty() const {
  return new_holes.empty() && samples.empty() && events.empty() && last_reports.empty() &&
         narrowed_holes.empty();
}

CopyWorker::CopyWorker(const std::filesystem::path& file, const Clock& clock, OnHoles on_holes)
    : file_(file),
      clock_(clock),
      on_holes_(std::move(on_holes)),
      history_(file, clock, history::StoreKind::copy),
      worker_(std::in_place, 1, most_waiting_copy_queries) {}

CopyWorker::~CopyWorker() {
  worker_.reset();
  log::failures_of([this] { write_waiting(); });
}

void CopyWorker::configure(const history::Retention& retention) {
  const std::lock_guard lock(mutex_);
  retention_ = retention;
}

void CopyWorker::write(CopyBatch batch) {
  const std::lock_guard lock(mutex_);
  waiting_size_ = waiting_size_ + footprint_of(batch);
  waiting_.push_back(std::move(batch));
  for (; waiting_size_ > most_unwritten && waiting_.size() > 1; waiting_.pop_front())
    waiting_size_ = waiting_size_ - footprint_of(waiting_.front());
  // If the queue is full of queries, the first of them writes it.
  if (!write_is_queued_)
    write_is_queued_ = worker_->submit([this](const std::stop_token&) { write_waiting(); });
}

bool CopyWorker::submit_query(std::function<void(history::History&)> query) {
  return worker_->submit([this, query = std::move(query)](const std::stop_token&) {
    write_waiting();
    query(history_);
  });
}

void CopyWorker::write_waiting() {
  std::unique_lock lock(mutex_);
  write_is_queued_ = false;
  history::Retention retention = retention_;
  std::deque<CopyBatch> batches = std::exchange(waiting_, {});
  waiting_size_ = {};
  lock.unlock();
  if (batches.empty()) return;
  retention.size = size_cap(retention.size);

  history_.update(retention, [&](history::Store& store) {
    const Timestamp oldest = clock_.utc() - retention.keep;
    if (!has_read_holes_) {
      history::CopyStore copy(store);
      // The time of the last trim is safe from a clock that has jumped ahead.
      if (const auto trimmed = store.trimmed_at()) copy.prune(*trimmed - retention.keep);
      on_holes_(copy.holes());
      has_read_holes_ = true;
    }
    for (; !batches.empty(); batches.pop_front()) write_batch(store, batches.front(), oldest);
    if (clock_.monotonic() - checkpointed_ < checkpoint_period) return;
    checkpointed_ = clock_.monotonic();
    store.checkpoint();
  });

  lock.lock();
  for (; !batches.empty(); batches.pop_back()) {
    waiting_size_ = waiting_size_ + footprint_of(batches.back());
    waiting_.push_front(std::move(batches.back()));
  }
}

/// The journal is on the same disk, and matters more, so the copy stops growing before that is full.
Bytes CopyWorker::size_cap(Bytes wanted) {
  std::error_code failure;
  const std::filesystem::space_info space = std::filesystem::space(file_.parent_path(), failure);
  if (failure || space.available > std::min<std::uintmax_t>(journal_reserve.count, space.capacity / 10)) {
    size_at_shortage_.reset();
    return wanted;
  }
  if (!size_at_shortage_) {
    const std::uintmax_t size = std::filesystem::file_size(file_, failure);
    size_at_shortage_ = Bytes{failure ? 0 : static_cast<std::int64_t>(size)};
  }
  // A store is trimmed at 85% of its cap.
  return std::min(wanted, std::max(mebibytes(1), Bytes{size_at_shortage_->count * 118 / 100}));
}

void CopyWorker::write_batch(history::Store& store, const CopyBatch& batch, Timestamp oldest) {
  history::CopyStore copy(store);
  std::vector<Hole> added;
  store.transaction([&] {
    for (const Hole& found : batch.new_holes) {
      Hole hole = with_start(found, copy, oldest);
      if (hole.is_empty()) continue;
      hole.id = copy.add_hole(hole);
      added.push_back(std::move(hole));
    }
    for (const history::Block& block : batch.samples) copy.add_samples(block, clock_.utc());
    for (const history::NodeEvent& event : batch.events) copy.add_event(event);
    for (const auto& [node, report] : batch.last_reports) {
      reports::JsonWriter json;
      write_json(json, *report);
      copy.save_report({node, report->resource, report->time, json.take()});
    }
    for (const Hole& hole : batch.narrowed_holes) copy.update_hole(hole);
  });
  if (!added.empty()) on_holes_(std::move(added));
}

}  // namespace blomers::service
