#include "planner/import/htcondor/submit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <utility>

#include "core/text.hpp"
#include "planner/formats/fields.hpp"
#include "planner/import/htcondor/htcondor.hpp"
#include "planner/import/workflow/shell_text.hpp"

namespace blomers::foreign {
namespace {

constexpr std::string_view item_separators = " \t,";

/// The lower-case word that starts a statement, or "=" for an assignment. `text` keeps what follows a word.
std::string take_statement(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t=:"));
  const std::string_view rest = trim(text.substr(word.size()));
  if (rest.starts_with('=') && !word.empty()) return "=";
  text = rest;
  return to_lower(word);
}

/// "queue [count] [names] in|from|matching items"
struct QueueStatement {
  int count = 1;
  std::vector<std::string> names;
  std::string source;  ///< empty if it has no items
  std::string items;
};

QueueStatement parse_queue(std::string_view text, const Location& where) {
  QueueStatement queue;
  for (bool first = true; !text.empty() && queue.source.empty(); first = false) {
    const std::string_view whole = text;
    const std::string_view word = take_word(text, " \t,(");
    const std::string lower = to_lower(word);
    if (lower == "in" || lower == "from" || lower == "matching") {
      queue.source = lower;
      queue.items = trim(whole.substr(word.data() + word.size() - whole.data()));
    } else if (first && lower < "a") {
      queue.count = parse_at(where, "queue", word, formats::Count{0, model::max_tasks});
    } else {
      queue.names.emplace_back(word);
    }
  }
  if (queue.source.empty() && !queue.names.empty())
    throw InputError(where, "queue: " + in_quotes(queue.names[0]) +
                                " is not a whole number; arithmetic is not supported here");
  if (queue.items.starts_with('[')) throw InputError(where, "queue: slices are not supported");
  if (queue.items.ends_with('|')) throw InputError(where, "queue: items from a command are not supported");
  if (queue.names.empty()) queue.names.emplace_back("Item");
  return queue;
}

class SubmitReader {
 public:
  SubmitReader(const Submission& submission, Macros& macros, CondorFiles& files)
      : submission_(submission), macros_(macros), files_(files) {}

  std::vector<Batch> read() && {
    assign(false);
    read_lines(submission_.lines, 0);
    if (!branches_.empty())
      throw InputError(submission_.where, "an \"if\" of the submit description has no \"endif\"");
    if (!queued_ && submission_.is_inline) queue({}, {}, submission_.where);
    if (batches_.empty()) throw InputError(submission_.where, "the submit description queues nothing");
    macros_.note_unused();
    return std::move(batches_);
  }

 private:
  enum class Branch { taken, sought, passed };

  void assign(bool appended) {
    for (const Assignment& each : submission_.assignments) {
      files_.spend(each.text.size(), each.where);
      if (each.appended == appended) macros_.define(each.name, each.text, each.where);
    }
  }

  void read_lines(std::span<const Line> lines, int depth) {
    while (!lines.empty()) {
      const Line& line = lines.front();
      lines = lines.subspan(1);
      files_.spend(line.text.size(), line.where);
      std::string_view text = line.text;
      const std::string statement = take_statement(text);
      if (follow_branch(statement, text, line.where) ||
          (!branches_.empty() && branches_.back() != Branch::taken))
        continue;
      if (statement == "=") {
        const std::size_t sign = text.find('=');
        macros_.define(trim(text.substr(0, sign)), trim(text.substr(sign + 1)), line.where);
      } else if (statement == "queue") {
        const QueueStatement parsed = parse_queue(macros_.expand(text, line.where), line.where);
        queue(parsed, items_of(parsed, lines, line.where), line.where);
      } else if (statement == "include" && text.starts_with(':') && !text.ends_with('|')) {
        if (depth == CondorFiles::max_depth)
          throw InputError(line.where, "files include one another without end");
        read_lines(
            files_.open(submission_.folder / macros_.expand(trim(text.substr(1)), line.where), line.where),
            depth + 1);
      } else {
        throw InputError(
            line.where, in_quotes(line.text) + " is not \"name = value\", nor a statement that is supported");
      }
    }
  }

  /// False if the statement is not part of a condition.
  bool follow_branch(const std::string& statement, std::string_view condition, const Location& where) {
    if (statement == "if") {
      branches_.push_back(branches_.empty() || branches_.back() == Branch::taken ? Branch::sought
                                                                                 : Branch::passed);
    } else if (statement != "elif" && statement != "else" && statement != "endif") {
      return false;
    }
    if (branches_.empty()) throw InputError(where, in_quotes(statement) + " has no \"if\"");
    if (statement == "endif") {
      branches_.pop_back();
    } else if (branches_.back() != Branch::sought) {
      branches_.back() = Branch::passed;
    } else if (statement == "else" || holds(macros_.expand(condition, where), where)) {
      branches_.back() = Branch::taken;
    }
    return true;
  }

  bool holds(std::string_view condition, const Location& where) {
    const bool negated = condition.starts_with('!');
    std::string_view rest = condition.substr(negated ? 1 : 0);
    const std::string word = to_lower(take_word(rest));
    if (word == "defined") return negated == macros_.take(rest).empty();
    if (word == "version")
      return negated != (rest.starts_with('>') || rest.starts_with("!="));  // as the newest would
    if (rest.empty() && (word == "true" || word == "yes")) return !negated;
    if (rest.empty() && (word.empty() || word == "false" || word == "no")) return negated;
    if (const auto number = parse_number<double>(word); number && rest.empty())
      return negated == (*number == 0);
    throw InputError(where, "the condition " + in_quotes(condition) + " is not supported");
  }

  /// The rows of a list in brackets, which may go on over the `following` lines, or of a file.
  std::vector<std::string> rows_of(const QueueStatement& statement, std::span<const Line>& following,
                                   const Location& where) {
    const std::string& items = statement.items;
    if (items.starts_with('(') && items.ends_with(')')) return {items.substr(1, items.size() - 2)};
    if (!items.starts_with('(') && statement.source != "from") return {items};
    std::vector<std::string> rows;
    if (!items.starts_with('(')) {
      for (const Line& line : files_.open(submission_.folder / items, where)) rows.push_back(line.text);
      return rows;
    }
    if (items.size() > 1) rows.push_back(items.substr(1));
    for (; !following.empty() && following.front().text != ")"; following = following.subspan(1))
      rows.push_back(following.front().text);
    if (following.empty())
      throw InputError(where, "queue: the list has no closing \")\" on a line of its own");
    following = following.subspan(1);
    return rows;
  }

  std::vector<std::string> items_of(const QueueStatement& statement, std::span<const Line>& following,
                                    const Location& where) {
    if (statement.source.empty()) return {};
    std::vector<std::string> rows = rows_of(statement, following, where);
    if (statement.source == "from" || (statement.names.size() > 1 && rows.size() > 1)) return rows;
    std::vector<std::string> items;
    for (const std::string& row : rows) {
      for (const std::string_view word : split(row, item_separators)) {
        if (statement.source == "in") {
          items.emplace_back(word);
        } else if (word == "files" || word == "dirs") {
          files_.notes().ignore(where, "matching " + std::string(word));
        } else {
          std::ranges::move(files_.matching(std::string(word), submission_.folder),
                            std::back_inserter(items));
        }
      }
    }
    if (std::ranges::any_of(items, [&](const std::string& item) {
          return statement.source != "in" && has_runtime_number(item);
        }))
      throw InputError(where, "queue: a file's name holds a control character");
    return items;
  }

  void queue(const QueueStatement& statement, std::vector<std::string> items, const Location& where) {
    if (!std::exchange(queued_, true)) assign(true);
    if (statement.source.empty()) items.emplace_back();
    for (std::size_t index = 0; index < items.size() && statement.count > 0; ++index) {
      std::string_view rest = trim(items[index]);
      for (const std::string& name : statement.names) {
        if (!statement.source.empty())
          macros_.provide(
              name, std::string(&name == &statement.names.back() ? rest : take_word(rest, item_separators)));
      }
      const bool several = statement.count > 1;
      for (const char* name : {"ItemIndex", "Row"}) macros_.provide(name, std::to_string(index));
      macros_.provide("Step", several ? runtime_number("BLOMERS_INDEX") : "0");
      for (const char* name : {"Process", "ProcId", "+ProcId"})
        macros_.provide(name, several ? runtime_number(fmt::format("BLOMERS_INDEX+{}", processes_))
                                      : std::to_string(processes_));
      processes_ += statement.count;
      if (processes_ > model::max_tasks)
        throw InputError(where, fmt::format("the file passes the limit of {} tasks", model::max_tasks));
      batches_.push_back(describe_batch(macros_, where, files_.notes()));
      if (several) batches_.back().task.count = statement.count;
    }
  }

  const Submission& submission_;
  Macros& macros_;
  CondorFiles& files_;
  std::vector<Branch> branches_;
  std::vector<Batch> batches_;
  int processes_ = 0;
  bool queued_ = false;
};

}  // namespace

bool is_submit_description(std::string_view text) {
  return std::ranges::any_of(split(text, "\n"), [](std::string_view line) {
    line = trim(line);
    return take_statement(line) == "queue";
  });
}

std::vector<Batch> queue_batches(const Submission& submission, Macros& macros, CondorFiles& files) {
  return SubmitReader(submission, macros, files).read();
}

}  // namespace blomers::foreign
