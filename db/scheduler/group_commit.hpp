// Group commit: changes are on disk before they are acknowledged, and those that arrive together share a
// sync.
#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/clock.hpp"
#include "db/scheduler/audit_log.hpp"
#include "wire/call.hpp"
#include "wire/net/executor.hpp"

namespace blomers::service {

class GroupCommit {
 public:
  /// Exactly one of `committed` and `failed` is called.
  struct Entry {
    std::function<void()> write;  ///< in a transaction; if it throws, it alone is undone
    std::function<void()> committed;
    std::function<void(const std::exception_ptr&)> failed;
  };

  GroupCommit(wire::Executor& executor, db::Database& database);

  /// Writes later in this round of the loop, in order.
  void commit(Entry entry);

  /// The same for a change that a caller asked for. `write` gives the subject of its line in the audit
  /// log, or nothing if it changed nothing. Any failure is the call's answer; `committed` answers otherwise.
  void commit(const wire::Call& call, std::string action, std::function<std::string()> write,
              std::function<void()> committed);

  /// For a scheduler that only reads: every entry is dropped, and none of its callbacks is called.
  void drop_all() { drops_all_ = true; }

  /// Why the latest commit failed; empty if it did not.
  const std::string& fault() const { return fault_; }

 private:
  void flush();
  void note_fault(std::string fault);

  const Clock& clock_;
  db::Database& database_;
  db::AuditLog audit_;
  std::vector<Entry> waiting_;
  std::string fault_;
  bool drops_all_ = false;
  std::unique_ptr<wire::Executor::Timer> flush_;
  std::unique_ptr<wire::Executor::Timer> probe_;
};

}  // namespace blomers::service
