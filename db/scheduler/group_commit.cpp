#include "db/scheduler/group_commit.hpp"

#include "core/log.hpp"
#include "wire/connection.hpp"

namespace blomers::service {

GroupCommit::GroupCommit(wire::Executor& executor, db::Database& database)
    : clock_(executor),
      database_(database),
      audit_(database),
      flush_(executor.make_timer([this] { flush(); })),
      probe_(executor.make_timer([this] {
        commit({.write = [this] { audit_.append({clock_.utc(), "", "", "store.recovered", fault_}); }});
      })) {}

void GroupCommit::commit(Entry entry) {
  waiting_.push_back(std::move(entry));
  if (!flush_->pending()) flush_->start(Seconds{0});
}

void GroupCommit::commit(const wire::Call& call, std::string action, std::function<std::string()> write,
                         std::function<void()> committed) {
  const auto connection = call.connection();
  const auto line = std::make_shared<db::AuditEntry>(
      db::AuditEntry{clock_.utc(), call.caller().user, connection ? connection->credentials().address : "",
                     std::move(action)});
  const auto id = std::make_shared<std::int64_t>();
  const auto put_in_force = [this, line, id, committed = std::move(committed)] {
    try {
      committed();
    } catch (const std::exception& error) {
      commit({.write = [this, line, id, cause = std::string(error.what())] {
        audit_.amend(*id, line->action + ".failed", line->subject + ": " + cause);
      }});
      throw;
    }
  };
  commit({.write =
              [this, line, id, write = std::move(write)] {
                line->subject = write();
                if (!line->subject.empty()) *id = audit_.append(*line);
              },
          .committed = [call, put_in_force] { call.attempt(put_in_force); },
          .failed =
              [call](const std::exception_ptr& cause) {
                call.attempt([&] { std::rethrow_exception(cause); });
              }});
}

void GroupCommit::flush() {
  const std::vector<Entry> batch = std::exchange(waiting_, {});
  if (drops_all_) return;
  std::vector<std::exception_ptr> failures(batch.size());
  bool wrote = false;
  const auto write_one = [&](std::size_t i) {
    try {
      database_.transaction(batch[i].write);
      wrote = true;
    } catch (const db::StoreError&) {
      throw;  // SQLite may have undone the whole transaction
    } catch (const std::exception&) {
      failures[i] = std::current_exception();
    }
  };
  try {
    database_.transaction([&] {
      for (std::size_t i = 0; i < batch.size(); ++i) write_one(i);
    });
    if (wrote) note_fault("");
  } catch (const db::StoreError& error) {
    note_fault(error.what());
    failures.assign(batch.size(), std::make_exception_ptr(wire::RpcError(wire::Fault::unavailable,
                                                                         fault_ + "; nothing was changed")));
  }
  for (std::size_t i = 0; i < batch.size(); ++i) {
    log::failures_of([&] {
      if (failures[i] && batch[i].failed) batch[i].failed(failures[i]);
      if (!failures[i] && batch[i].committed) batch[i].committed();
    });
  }
}

void GroupCommit::note_fault(std::string fault) {
  if (fault.empty() && !fault_.empty()) log::info("the journal can be written again");
  if (!fault.empty() && fault != fault_) log::error("changes are refused: {}", fault);
  fault_ = std::move(fault);
  // The health check must turn good again even if nobody tries a change.
  fault_.empty() ? probe_->cancel() : probe_->start(Seconds{2});
}

}  // namespace blomers::service
