// Answers a call from another thread, so that a slow answer delays nobody else.
#pragma once

#include <utility>

#include "core/worker.hpp"
#include "wire/call.hpp"

namespace blomers::wire {

/// What `work` throws is the call's answer, and so is an error if the worker's queue is full.
inline void answer_on(Worker& worker, const Call& call, Worker::Work work) {
  const bool taken = worker.submit(
      [call, work = std::move(work)](const std::stop_token& stop) { call.attempt([&] { work(stop); }); });
  if (!taken) call.fail(Fault::unavailable, "too many such requests are waiting; try again");
}

}  // namespace blomers::wire
