#include "planner/import/htcondor/condor_files.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"

namespace blomers::foreign {

Lines lines_of(std::string_view text, const std::string& file) {
  const auto is_control = [](unsigned char letter) { return letter < ' ' && letter != '\t'; };
  Lines lines;
  bool continued = false;
  for (int number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find('\n'), text.size() - 1);
    const std::string_view line = trim(text.substr(0, end + 1));
    text.remove_prefix(end + 1);
    if (line.starts_with('#')) continue;
    if (std::ranges::any_of(line, is_control))
      throw InputError({file, number}, "there is a control character");
    if (!continued) lines.push_back({"", {file, number}});
    continued = line.ends_with('\\');
    std::string& whole = lines.back().text.append(line.substr(0, line.size() - (continued ? 1 : 0)));
    if (continued && !text.empty()) continue;
    whole = std::string(trim(whole));
    if (whole.empty()) lines.pop_back();
  }
  return lines;
}

std::string_view take_word(std::string_view& text, std::string_view separators) {
  const auto skip = [&] { text.remove_prefix(std::min(text.size(), text.find_first_not_of(separators))); };
  skip();
  const std::string_view word = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(word.size());
  skip();
  return word;
}

const Lines& CondorFiles::open(const std::filesystem::path& path, const Location& named) {
  if (!base_ && path.is_relative()) base_ = context_.read(path) ? "" : beside_;
  const std::string file = (base() / path).lexically_normal();
  if (const auto known = opened_.find(file); known != opened_.end()) return known->second;
  const std::optional<std::string> text = context_.read(base() / path);
  if (!text) {
    throw InputError(
        named,
        fmt::format("there is no file \"{}\"; one that the workflow writes as it runs is not supported",
                    printable(file)));
  }
  spend(text->size(), named);
  return opened_[file] = lines_of(*text, file);
}

std::vector<std::string> CondorFiles::matching(const std::string& pattern,
                                               const std::filesystem::path& folder) const {
  return context_.find(pattern, base() / folder);
}

void CondorFiles::spend(std::size_t bytes, const Location& where) {
  constexpr std::int64_t for_each_step = 16;
  spent_ += static_cast<std::int64_t>(bytes) + for_each_step;
  if (spent_ <= formats::max_input_size.count) return;
  throw InputError(where, "with its files and macros put in place, the workflow passes the limit of " +
                              format_bytes(formats::max_input_size));
}

}  // namespace blomers::foreign
