// The process that holds a site's DRMAA library for the engine.
//
// Such a library blocks, starts threads, and may crash. Grid Engine's cannot be opened by dlopen at all. So
// it is preloaded into a process of its own, which reads a JSON request a line:
//
//     {"submit": STEM, "name", "script", "native", "time_limit"}  answers {"stem", "id"}, or {"stem",
//     "refusal", "transient"}
//     {"check": STEM, "id"}                                       answers {"stem", "state", "remark"}
//     {"terminate": ID}
//
// A state is "waiting", "running", "gone" or "unknown". The helper's first line is {"system": NAME}.
#pragma once

#include <string_view>

namespace blomers::dispatch {

constexpr std::string_view drmaa_helper_flag = "--drmaa-helper=1";

/// Serves until its input ends, and gives the exit status.
int drmaa_helper_main();

}  // namespace blomers::dispatch
