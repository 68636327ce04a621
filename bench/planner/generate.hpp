// Random problems in the public formats, generated as the published sets were.
#pragma once

#include <cstdint>
#include <string>

namespace blomers::bench {

/// The text of an "etc", "jobshop", "flexible" or "project" file. For "etc", the seed also picks one of
/// Braun's twelve classes. Throws an InputError for another format.
std::string generate_problem(const std::string& format, int jobs, int machines, std::uint64_t seed);

}  // namespace blomers::bench
