#include "scheduler/history/backfill.hpp"

#include <algorithm>

#include "core/json.hpp"

namespace blomers::service {
namespace {

constexpr std::size_t most_backfill_calls = 8;
// These pauses keep it to a few percent of a core.
constexpr Seconds pause_after_call{0.01};
constexpr Seconds pause_after_point{50e-6};

}  // namespace

Backfill::Backfill(wire::EventLoop& loop, const Clock& clock, nodes::LivePool& pool, ColumnsOf columns_of,
                   CopyBatch& batch)
    : clock_(clock), pool_(pool), columns_of_(std::move(columns_of)), batch_(batch), timer_(loop, [this] {
        ask_next();
      }) {}

void Backfill::add(std::vector<history::Hole> holes) {
  for (history::Hole& hole : holes) queue_.push_front(std::make_shared<HoleFilling>(std::move(hole)));
  wake();
}

void Backfill::resume(const std::string& node) {
  const auto suspended = suspended_.extract(node);
  if (!suspended) return;
  queue_.insert(queue_.end(), suspended.mapped().begin(), suspended.mapped().end());
  wake();
}

void Backfill::wake() {
  if (!queue_.empty() && calls_in_progress_ < most_backfill_calls)
    timer_.start(std::max(next_call_ - clock_.monotonic(), Seconds{0}));
}

void Backfill::ask_next() {
  constexpr int most_suspended_at_once = 500;
  for (int tried = 0; tried < most_suspended_at_once && !queue_.empty(); ++tried) {
    const std::shared_ptr<HoleFilling> filling = std::move(queue_.front());
    queue_.pop_front();
    if (ask(filling)) break;
    suspended_[filling->hole().node].push_back(filling);
  }
  next_call_ = clock_.monotonic() + pause_after_call;
  wake();
}

/// False if its agent cannot be asked now.
bool Backfill::ask(const std::shared_ptr<HoleFilling>& filling) {
  const history::Hole& hole = filling->hole();
  const nodes::LiveNode* node = pool_.registry().find(hole.node);
  if (node == nullptr) return false;
  const auto endpoint = node->endpoints.find(std::string(name_of(hole.resource)));
  const auto agent = endpoint != node->endpoints.end() ? pool_.links().connection(endpoint->second) : nullptr;
  const reports::Columns columns = columns_of_(hole.node, hole.resource);
  if (!agent || (hole.kind == history::Hole::Kind::samples && (!columns || columns->empty()))) return false;

  const auto& report = node->reports[hole.resource];
  ++calls_in_progress_;
  agent->call(filling->method(),
              filling->next_request(columns, report ? report->interval : Seconds{0}, clock_.utc()),
              [this, filling, alive = std::weak_ptr(alive_)](Json& answer,
                                                             const std::optional<wire::RpcError>& error) {
                if (!alive.expired()) take_answer(filling, answer, error);
              });
  return true;
}

void Backfill::take_answer(const std::shared_ptr<HoleFilling>& filling, const Json& answer,
                           const std::optional<wire::RpcError>& error) {
  --calls_in_progress_;
  if (error && error->fault() == wire::Fault::unavailable) {
    suspended_[filling->hole().node].push_back(filling);
  } else if (error) {
    filling->give_up(batch_);  // such as an earlier release, which has no events of that kind
  } else {
    const auto points = static_cast<double>(filling->take(answer, batch_));
    next_call_ = std::max(next_call_, clock_.monotonic()) + points * pause_after_point;
    if (!filling->hole().is_empty()) queue_.push_back(filling);
  }
  wake();
}

}  // namespace blomers::service
