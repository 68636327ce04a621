// The values of a sweep: from a range, or from the names of files.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace blomers::formats {

/// "1..100", "10..0:2", "001..250" (which keeps the zeros) or "0.1..0.5:0.1", both ends included. Throws
/// an InputError with the cause.
std::vector<std::string> range_values(std::string_view text);

/// "1-9:2,20" gives 1, 3, 5, 7, 9 and 20: ascending, each once. Throws an InputError with the cause.
std::vector<int> parse_indices(std::string_view text);
/// The reverse.
std::string format_indices(const std::vector<int>& indices);

/// The paths that match a shell `pattern`, relative to `folder`, sorted. An empty folder is the current one.
std::vector<std::string> find_files(const std::string& pattern, const std::string& folder);

/// As `find_files`. A service gives none, since it never looks at users' files.
using FileFinder = std::function<std::vector<std::string>(const std::string&, const std::string&)>;

}  // namespace blomers::formats
