// Tells when nobody reads a command's output any more, as in "blomers logs | head".
#pragma once

namespace blomers {

/// Whether standard output or standard error is a pipe whose reader has gone.
bool output_is_closed();

}  // namespace blomers
