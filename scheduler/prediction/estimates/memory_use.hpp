// When a task has used clearly more memory than it asked for, and what to ask for instead.
#pragma once

#include "core/units.hpp"

namespace blomers::prediction {

/// The margin leaves room for the shell and for libraries. A task that asked for none may use a little.
constexpr bool exceeds_request(Bytes asked, Bytes peak) {
  return peak.count >
         (asked.count > 0 ? asked.count + asked.count / 10 + mebibytes(16).count : mebibytes(256).count);
}

/// A tenth more than the peak, rounded up to a size that is easy to type.
constexpr Bytes memory_to_ask(Bytes peak) {
  const std::int64_t needed = peak.count + peak.count / 10;
  std::int64_t step = mebibytes(8).count;
  while (step * 16 < needed) step *= 2;
  return {(needed + step - 1) / step * step};
}

}  // namespace blomers::prediction
