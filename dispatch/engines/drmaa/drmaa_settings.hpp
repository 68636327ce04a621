// What a user says about a site's DRMAA library, and the native specification that follows from it.
#pragma once

#include <string>
#include <string_view>

#include "protocol/orders/order.hpp"

namespace blomers::dispatch {

struct DrmaaSettings {
  std::string library;  ///< empty for $DRMAA_LIBRARY_PATH
  /// The batch system's own options. {node}, {cores}, {memory} in MiB and {gpus} are the attempt's, and
  /// {default} is what we would ask of that system.
  std::string native = "{default}";

  friend bool operator==(const DrmaaSettings&, const DrmaaSettings&) = default;
};

/// DRMAA has no word for a node or a number of cores, so these are said in each system's own way. `system` is
/// what the library calls it. Throws an InputError if `pattern` is malformed, or needs a default that we
/// lack.
std::string native_specification(const std::string& pattern, std::string_view system,
                                 const orders::Order& order);

}  // namespace blomers::dispatch
