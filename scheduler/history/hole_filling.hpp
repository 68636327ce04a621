// Fills one hole in the copy, newest part first: what to ask its agent, and what to store of the answer.
#pragma once

#include <string_view>

#include "core/json_fwd.hpp"
#include "scheduler/history/copy_worker.hpp"

namespace blomers::service {

/// It uses only what every release of the agent answers. Answers are kept small, since the event loop reads
/// them.
class HoleFilling {
 public:
  explicit HoleFilling(history::Hole hole) : hole_(std::move(hole)) {}

  /// What is still missing.
  const history::Hole& hole() const { return hole_; }
  std::string_view method() const;

  /// The params of the next call. For samples, `columns` are the series to ask for, and `interval` is how
  /// often the agent samples them.
  Json next_request(const reports::Columns& columns, Seconds interval, Timestamp now);
  /// Takes the answer to that call, which may be anything. Gives its size, in points or their like.
  std::size_t take(const Json& answer, CopyBatch& batch);
  /// Makes the hole empty.
  void give_up(CopyBatch& batch);

 private:
  Json request_samples(Seconds interval, Timestamp now);
  std::size_t take_oldest(const Json& answer);
  std::size_t take_samples(const Json& answer, CopyBatch& batch);
  std::size_t take_events(const Json& answer, CopyBatch& batch);

  history::Hole hole_;
  bool is_first_request_ = true;
  bool asks_for_oldest_ = false;
  Timestamp asked_from_;
  // For samples:
  reports::Columns columns_;
  std::size_t first_column_ = 0;  ///< a call takes a limited number of series
  Seconds resolution_{};
  // For events:
  Seconds window_ = std::chrono::hours{3};
};

}  // namespace blomers::service
