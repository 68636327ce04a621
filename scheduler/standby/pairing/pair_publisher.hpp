// Answers site.schedulers, and tells the clients that watch when the answer changes.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "scheduler/standby/pairing/pair_record.hpp"
#include "wire/connection.hpp"

namespace blomers::standby {

class PairPublisher {
 public:
  struct State {
    std::optional<PairRecord> record;
    bool is_serving = false;  ///< as the primary
    bool has_primary = false;

    friend bool operator==(const State&, const State&) = default;
  };

  /// `on_later_term` is called, before the answer, when a client proves that there has been a promotion.
  PairPublisher(wire::Methods& methods, std::function<void(std::int64_t term)> on_later_term);

  void publish(State state);
  /// The open connections that watch.
  std::vector<std::shared_ptr<wire::Connection>> watchers();

 private:
  void answer(const wire::Call& call);
  Json describe(const wire::Connection& to) const;

  std::function<void(std::int64_t)> on_later_term_;
  State state_;
  std::optional<wire::SchedulerPair> pair_;
  std::vector<std::weak_ptr<wire::Connection>> watchers_;
  std::size_t prune_at_ = 0;
};

}  // namespace blomers::standby
