#include "planner/import/htcondor/queue_statement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "core/text.hpp"
#include "planner/import/workflow/shell_text.hpp"

namespace blomers::foreign {
namespace {

constexpr std::string_view item_separators = " \t,";

/// As in Python, but the step is positive.
struct Slice {
  std::optional<std::int64_t> start;
  std::optional<std::int64_t> end;
  std::int64_t step = 1;
};

class QueueReader {
 public:
  QueueReader(std::span<const Line>& following, const QueuePlace& place)
      : following_(following), place_(place) {}

  QueueStatement read(std::string_view text) && {
    QueueStatement statement;
    std::string_view head = take_head(text);
    if (!source_.empty()) statement.names = take_names(head);
    statement.count = count_in(head);
    if (source_.empty()) return statement;
    take_options(text);
    std::vector<std::string> all = source_ == "from" ? rows(text) : words(text);
    const std::int64_t size = std::ssize(all);
    const auto position = [&](std::int64_t at) {
      return std::clamp<std::int64_t>(at < 0 ? size + at : at, 0, size);
    };
    statement.items.clear();
    for (auto at = position(slice_.start.value_or(0)); at < position(slice_.end.value_or(size));
         at += slice_.step)
      statement.items.push_back({static_cast<std::size_t>(at), std::move(all[at])});
    return statement;
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const {
    throw InputError(place_.where, "queue: " + cause);
  }

  /// What comes before "in", "from" or "matching". `text` keeps what follows.
  std::string_view take_head(std::string_view& text) {
    const std::string_view whole = text;
    for (const std::string_view word : split(whole, " \t,([")) {
      const std::string lower = to_lower(word);
      if (lower != "in" && lower != "from" && lower != "matching") continue;
      source_ = lower;
      text = trim(whole.substr(word.data() + word.size() - whole.data()));
      return trim(whole.substr(0, word.data() - whole.data()));
    }
    return whole;
  }

  /// Takes them off the end of `head`, and leaves the count.
  static std::vector<std::string> take_names(std::string_view& head) {
    const auto is_name = [](std::string_view word) {
      return (std::isalpha(static_cast<unsigned char>(word[0])) != 0 || word[0] == '_') &&
             word.find_first_of("()") == std::string_view::npos;
    };
    std::vector<std::string_view> words = split(head, item_separators);
    std::vector<std::string> names;
    for (; !words.empty() && is_name(words.back()); words.pop_back()) {
      names.emplace_back(words.back());
      head = head.substr(0, words.back().data() - head.data());
    }
    std::ranges::reverse(names);
    if (names.empty()) names.emplace_back("Item");
    return names;
  }

  int count_in(std::string_view text) const {
    if (trim(text).empty()) return 1;
    const std::int64_t count = classad::integer_of(place_.macros.evaluate(text, place_.where)).value_or(-1);
    if (count < 0 || count > model::max_tasks)
      refuse(fmt::format("{} is not a whole number from 0 to {}", in_quotes(trim(text)), model::max_tasks));
    return static_cast<int>(count);
  }

  void take_options(std::string_view& text) {
    take_slice(text);
    const std::string word = to_lower(text.substr(0, text.find_first_of(" \t([")));
    if (source_ != "matching" || (word != "files" && word != "dirs" && word != "any")) return;
    kind_ = word;
    text = trim(text.substr(word.size()));
    take_slice(text);
  }

  /// Other text in square brackets is the start of a pattern.
  void take_slice(std::string_view& text) {
    const std::size_t closing = text.find_first_not_of("0123456789-: ", 1);
    if (!text.starts_with('[') || closing == std::string_view::npos || text[closing] != ']') return;
    std::string_view inside = text.substr(1, closing - 1);
    const bool stands_apart = text.find_first_of(" \t(", closing) == closing + 1;
    if (inside.find(':') == std::string_view::npos && !stands_apart) return;
    std::array<std::optional<int>, 3> numbers;
    for (std::optional<int>& number : numbers) {
      const std::string_view part = inside.substr(0, inside.find(':'));
      number = parse_number<int>(trim(part));
      if (!number && !trim(part).empty()) refuse(in_quotes(text.substr(0, closing + 1)) + " is not a slice");
      inside.remove_prefix(std::min(inside.size(), part.size() + 1));
    }
    slice_ = {numbers[0], numbers[1], numbers[2].value_or(1)};
    if (slice_.step < 1) refuse("the step of a slice must be above 0");
    text = trim(text.substr(closing + 1));
  }

  /// The lines of a list in brackets.
  std::vector<std::string> bracketed(std::string_view text) {
    if (text.ends_with(')')) return {std::string(text.substr(1, text.size() - 2))};
    std::vector<std::string> lines{std::string(text.substr(1))};
    for (; !following_.empty() && !following_.front().text.starts_with(')');
         following_ = following_.subspan(1))
      lines.push_back(following_.front().text);
    if (following_.empty()) refuse("the list has no line that starts with the closing \")\"");
    following_ = following_.subspan(1);
    return lines;
  }

  std::vector<std::string> rows(std::string_view text) {
    std::vector<std::string> found;
    if (text.starts_with('(')) {
      found = bracketed(text);
      std::erase_if(found, [](const std::string& row) { return trim(row).empty(); });
      return found;
    }
    if (text.empty()) refuse("a file or a list must follow \"from\"");
    const Lines& lines = text.ends_with('|')
                             ? place_.files.output_of(std::string(trim(text.substr(0, text.size() - 1))),
                                                      place_.folder, place_.where)
                             : place_.files.open_list(place_.folder / text, place_.where);
    for (const Line& line : lines) {
      if (line.text.starts_with('#'))
        place_.files.notes().add(line.where,
                                 "a line of a list that starts with # is an item, as in HTCondor");
      place_.files.spend(line.text.size(), place_.where);
      found.push_back(line.text);
    }
    return found;
  }

  std::vector<std::string> words(std::string_view text) {
    std::vector<std::string> found;
    for (const std::string& line : text.starts_with('(') ? bracketed(text) : std::vector{std::string(text)}) {
      for (const std::string_view word : split(line, item_separators)) found.emplace_back(word);
    }
    return source_ == "in" ? found : matches_of(found);
  }

  std::vector<std::string> matches_of(const std::vector<std::string>& patterns) const {
    std::vector<std::string> paths;
    std::set<std::string> seen;
    for (const std::string& pattern : patterns) {
      for (std::string& path : place_.files.matching(pattern, place_.folder)) {
        if (has_runtime_number(path)) refuse("a file's name holds a control character");
        if (kind_ != (path.ends_with('/') ? "files" : "dirs") && seen.insert(path).second)
          paths.push_back(std::move(path));
      }
    }
    return paths;
  }

  std::span<const Line>& following_;
  const QueuePlace& place_;
  std::string source_;  ///< "in", "from" or "matching"; empty if there are no items
  std::string kind_;    ///< "files" or "dirs" if only those match
  Slice slice_;
};

}  // namespace

QueueStatement read_queue_statement(std::string_view text, std::span<const Line>& following,
                                    const QueuePlace& place) {
  return QueueReader(following, place).read(trim(text));
}

std::vector<std::string> fields_of(std::string_view item, std::size_t count) {
  std::vector<std::string> fields;
  while (fields.size() < count) {
    item = trim(item);
    const std::size_t end = fields.size() + 1 == count ? item.size() : item.find_first_of(item_separators);
    item.remove_prefix(std::min(item.size(), fields.emplace_back(item.substr(0, end)).size() + 1));
  }
  return fields;
}

}  // namespace blomers::foreign
