// Text for a POSIX shell, in which users' text stays text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/process/shell_words.hpp"
#include "dispatch/engines/spool.hpp"
#include "dispatch/supervisor/messages.hpp"

namespace blomers::dispatch {

std::string shell_words(const std::vector<std::string>& words);
/// One word in which only "*", "?" and "[...]" are special.
std::string shell_pattern(std::string_view pattern);

// In these, `spool` is a shell expression.

/// The first command for a node's shell. It becomes a relay to the supervisor if the node has blomers, and
/// else says that it is ready. Nothing more may be sent until then.
std::string greeting_script(std::string_view spool);

/// A command for that shell that does what a supervisor would for the request.
std::string script_for(const Request& request, std::string_view spool);

/// A batch job that runs the attempt, unless another has: under blomers if the node has it, and else under
/// supervisor.sh. Either way its record is in AttemptFiles, in a spool that the node must share.
std::string batch_script(const orders::Order& order, const Spool& spool);

}  // namespace blomers::dispatch
