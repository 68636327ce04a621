#include "dispatch/engines/ssh/file_versions.hpp"

#include <fmt/core.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include <sstream>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/units.hpp"

namespace blomers::dispatch {
namespace {

/// A larger one is more likely scratch than a result, and might fill a laptop.
constexpr Bytes largest_new_file = mebibytes(256);

/// "SIZE SECONDS ./PATH"
std::optional<std::pair<std::string, FileVersion>> parse_entry(std::string_view line) {
  const std::size_t path = line.find(" ./");
  const std::vector<std::string_view> numbers = split(line.substr(0, path), " ");
  if (path == std::string_view::npos || numbers.size() != 2) return std::nullopt;
  const auto size = parse_number<std::int64_t>(numbers[0]);
  const auto seconds = parse_number<std::int64_t>(numbers[1]);
  if (!size || !seconds) return std::nullopt;
  return std::pair{std::string(line.substr(path + 3)), FileVersion{*size, *seconds}};
}

}  // namespace

std::optional<FileVersion> version_of(const std::filesystem::path& path) {
  struct stat file {};
  if (::stat(path.c_str(), &file) != 0) return std::nullopt;
  return FileVersion{file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec};
}

std::string listing_script(const std::string& folder) {
  // GNU's and BusyBox's stat take -c, and BSD's takes -f.
  return fmt::format(
      R"sh(cd {} && echo "$(cat ../work.last 2>/dev/null)" && date +%s && )sh"
      R"(if stat -c %s . >/dev/null 2>&1; then set -- -c '%s %Y %n'; else set -- -f '%z %m %N'; fi && )"
      R"(find . -type f -exec stat "$@" {{}} +)",
      folder);
}

Listing parse_listing(std::string_view text) {
  std::istringstream lines{std::string(text)};
  Listing listing;
  std::string line;
  std::getline(lines, listing.last_use);
  std::getline(lines, line);
  const auto time = parse_number<std::int64_t>(line);
  if (!time) throw Error("the node did not list its files");
  listing.time = *time;
  std::vector<std::pair<std::string, FileVersion>> entries;
  while (std::getline(lines, line)) {
    if (auto entry = parse_entry(line)) {
      entries.push_back(*std::move(entry));
    } else if (!entries.empty()) {
      entries.back().first += '\n' + line;  // a name may hold a line end
    } else {
      throw Error("the node did not list its files");
    }
  }
  listing.files.insert(entries.begin(), entries.end());
  return listing;
}

bool NodeCopies::has(const std::string& path, const FileVersion& ours) const {
  const auto copy = copies_.find(path);
  return copy != copies_.end() && copy->second.ours == ours && !copy->second.doubted;
}

void NodeCopies::note_fetched(const std::string& path, const FileVersion& ours, bool settled) {
  copies_[path] = {ours, true, settled};
}

void NodeCopies::doubt_all() {
  for (auto& [path, copy] : copies_) copy.doubted = true;
}

NodeCopies::Action NodeCopies::action_for(const std::string& path, const FileVersion& theirs,
                                          const std::optional<FileVersion>& ours) const {
  const auto found = copies_.find(path);
  const Copy* const copy = found == copies_.end() ? nullptr : &found->second;
  if (copy != nullptr ? copy->settled && copy->ours.looks_like(theirs) : ours && ours->looks_like(theirs))
    return Action::nothing;
  // A hidden file, such as .profile or .git/hooks/x, might be run here later without the user's knowing.
  const bool hidden = path.starts_with('.') || path.find("/.") != std::string::npos;
  const bool replaceable = !ours || (copy != nullptr && copy->fetched && copy->ours == *ours);
  return replaceable && !hidden && theirs.size <= largest_new_file.count ? Action::fetch : Action::keep_there;
}

bool matches_pattern(const std::string& pattern, const std::string& path) {
  return pattern == "." || path == pattern || path.starts_with(pattern + '/') ||
         ::fnmatch(pattern.c_str(), path.c_str(),
                   FNM_PATHNAME | FNM_PERIOD | FNM_LEADING_DIR | FNM_NOESCAPE) == 0;
}

}  // namespace blomers::dispatch
