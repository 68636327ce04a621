#include "subagents/service/report_files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/file.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "reports/formats/statistics_xml.hpp"

namespace blomers::agent {
namespace {

/// A node's name is free text, and must not lead out of the folder.
std::string folder_name(std::string_view node) {
  std::string name;
  for (const char byte : node) {
    const bool unsafe = byte == '/' || byte == '%' || (byte == '.' && name.empty());
    name += unsafe ? fmt::format("%{:02X}", static_cast<int>(byte)) : std::string(1, byte);
  }
  return name;
}

std::string numbered(const std::filesystem::path& stem, std::uint64_t number) {
  return fmt::format("{}-{:06}.xml", stem.string(), number);
}

/// Not synced, as `replace_file` would: the history has the same facts, and durably.
bool write_whole(const std::string& draft, const std::string& path, std::string_view content) {
  const FileDescriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644));
  return file && write_all(file.get(), content) && rename(draft.c_str(), path.c_str()) == 0;
}

}  // namespace

void ReportFiles::write(const reports::NodeIdentity& node, const reports::StatisticalReport& report,
                        std::size_t keep) {
  const std::filesystem::path stem = folder_ / folder_name(node.name) / name_of(report.resource);
  auto& numbers = numbers_of(stem);
  const std::uint64_t next = numbers.empty() ? 1 : numbers.back() + 1;
  const std::string draft = stem.string() + ".part";
  if (keep > 0) {
    if (!write_whole(draft, numbered(stem, next), to_xml(node, report))) {
      if (!std::exchange(failing_, true))
        log::warning("cannot write {}: {}", numbered(stem, next), errno_text(errno));
      unlink(draft.c_str());
      numbers_.erase(stem);  // the folder may have been deleted
      return;
    }
    failing_ = false;
    numbers.push_back(next);
  }
  for (; numbers.size() > keep; numbers.pop_front()) unlink(numbered(stem, numbers.front()).c_str());
}

std::deque<std::uint64_t>& ReportFiles::numbers_of(const std::filesystem::path& stem) {
  const auto [entry, is_new] = numbers_.try_emplace(stem);
  if (!is_new) return entry->second;
  std::error_code failure;
  std::filesystem::create_directories(stem.parent_path(), failure);
  for (const auto& file : std::filesystem::directory_iterator(stem.parent_path(), failure)) {
    const std::string name = file.path().stem();
    const auto number = parse_number<std::uint64_t>(std::string_view(name).substr(name.find('-') + 1));
    if (number && file.path() == numbered(stem, *number)) entry->second.push_back(*number);
  }
  std::ranges::sort(entry->second);
  return entry->second;
}

}  // namespace blomers::agent
