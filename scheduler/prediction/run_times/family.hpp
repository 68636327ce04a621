// Which runs are compared: a user's runs of one command, whatever the numbers in it.
#pragma once

#include "scheduler/prediction/run_times/work.hpp"

namespace blomers::run_times {

/// "solve -n 100" and "solve -n 250" are of one family.
std::string family_of(const Work& work);

/// The text with "#" for each number in it.
std::string without_numbers(std::string_view text);

/// Adds the first few numbers in `text`, as "PREFIX1" and so on.
void add_numbers(std::string_view text, const std::string& prefix, Parameters& parameters);

/// The work as its family keeps it: without its command, whose numbers have become parameters.
Work within_family(Work work);

}  // namespace blomers::run_times
