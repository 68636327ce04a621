// A pair's record in etcd: who is the primary, whether its standby is in step, and the primary's lease.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "scheduler/standby/etcd_client.hpp"
#include "wire/net/event_loop.hpp"

namespace blomers::standby {

/// The record changes only by compare-and-swap. The lease only detects failure: that there is one primary
/// rests on no clock, since it needs either its standby or a write to the record to acknowledge anything.
class Election {
 public:
  struct Record {
    std::int64_t term = 0;  ///< 0 if etcd has none
    std::string primary;
    std::string standby;  ///< its ID while it is in step, and otherwise empty

    friend bool operator==(const Record&, const Record&) = default;
  };
  struct Outcome {
    std::string error;  ///< if it is set, the record may or may not have changed
    Record record;      ///< as it is afterwards
  };
  using Done = std::function<void(const Outcome&)>;
  /// Gives the record to put in place of the present one, if any. It runs on another thread.
  using Change = std::function<std::optional<Record>(const Record& present, bool lease_held)>;

  /// Requests are served in order, off the loop. `done` is not called once this is destroyed.
  Election(wire::EventLoop& loop, const EtcdSettings& settings, const std::string& pair);

  /// Renews our lease, and makes `claim` the record unless that names a later primary. With `fence`, it is
  /// written even if it is the same, which makes any earlier write fail that may still be under way.
  void lead(Record claim, bool fence, Done done);
  void update(Change change, Done done);

  bool is_busy() const { return *under_way_ > 0; }

 private:
  struct Stored {
    Record record;
    std::string revision;
    std::string lease;  ///< empty if it has run out
  };

  void request(std::function<std::optional<Record>(const Stored&)> change, Done done);
  Stored read();
  bool compare_and_swap(const Stored& seen, const Record& record);
  void renew_lease();

  wire::EventLoop& loop_;
  Seconds lease_time_;
  std::string record_key_;
  std::string lease_key_;
  std::shared_ptr<int> under_way_ = std::make_shared<int>(0);
  // These two belong to the worker's thread.
  EtcdClient etcd_;
  std::string lease_;
  Worker worker_{1, SIZE_MAX};
};

}  // namespace blomers::standby
