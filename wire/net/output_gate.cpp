#include "wire/net/output_gate.hpp"

#include <algorithm>
#include <vector>

#include "wire/net/stream.hpp"

namespace blomers::wire {

void OutputGate::hold_until(Position position) {
  awaited_ = std::max(awaited_, position);
}

void OutputGate::release(Position position) {
  released_ = std::max(released_, position);
  // The callbacks of one stream may destroy another.
  for (Stream* stream : std::vector(holding_.begin(), holding_.end())) {
    if (holding_.contains(stream)) stream->send_released();
  }
}

}  // namespace blomers::wire
