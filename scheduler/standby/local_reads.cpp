#include "scheduler/standby/local_reads.hpp"

#include <utility>

namespace blomers::standby {

LocalReads::LocalReads(wire::EventLoop& callers_loop, Start start)
    : callers_loop_(callers_loop), start_(std::move(start)) {
  loop_.post([this] {
    try {
      methods_ = start_(loop_);
    } catch (const std::exception& error) {
      failure_ = error.what();
    }
  });
}

void LocalReads::answer(const std::string& method, const wire::Call& call, std::function<void()> refuse) {
  loop_.post([this, method, detached = call.detached(), otherwise = std::move(refuse)] {
    if (!methods_)
      return detached.fail(wire::Fault::unavailable, "the standby's copy cannot be read: " + failure_);
    const bool is_read =
        methods_->role_of(method) == wire::Role::reader || method == "grants.list" || method == "audit.list";
    // The call is kept until then, or it would be answered as dropped.
    if (!is_read) return callers_loop_.post([detached, otherwise] { otherwise(); });
    detached.attempt([&] { methods_->invoke(method, detached); });
  });
}

}  // namespace blomers::standby
