// The thread that samples one blocking source at its feed's interval, and at once on an event.
#pragma once

#include <pthread.h>

#include <functional>
#include <memory>

#include "subagents/polling/feed.hpp"
#include "subagents/polling/source.hpp"

namespace blomers::subagents {

using SourceMaker = std::function<std::unique_ptr<Source>()>;
/// Sees each reading, on the sampler's thread, which may outlive the sampler.
using ReadingObserver = std::function<void(const reports::Reading&)>;

constexpr Bytes usual_stack = kibibytes(256);

class Sampler {
 public:
  /// `make` runs on the new thread, and again at each interval for as long as it throws. If the source
  /// `has_rates`, its first sample only starts them, and the first delivered one follows it closely.
  Sampler(std::string_view name, SourceMaker make, Feed& feed, bool has_rates, Bytes stack = usual_stack,
          ReadingObserver observe = {});
  Sampler(const Sampler&) = delete;
  Sampler& operator=(const Sampler&) = delete;
  /// The feed is never called afterwards. A thread that hangs in its source is left to end by itself.
  ~Sampler();

  void sample_now();

 private:
  class Loop;
  std::shared_ptr<Loop> loop_;
  pthread_t thread_{};
};

}  // namespace blomers::subagents
