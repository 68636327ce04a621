#include "planner/import/htcondor/submit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <compare>
#include <utility>

#include "core/text.hpp"
#include "planner/import/htcondor/htcondor.hpp"
#include "planner/import/htcondor/queue_statement.hpp"
#include "planner/import/workflow/shell_text.hpp"

namespace blomers::foreign {
namespace {

/// The lower-case word that starts a statement, or "=" for an assignment. `text` keeps what follows a word.
std::string take_statement(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t=:"));
  const std::string_view rest = trim(text.substr(word.size()));
  if (rest.starts_with('=') && !word.empty()) return "=";
  text = rest;
  return to_lower(word);
}

/// "== 8.2", ">= 9" and so on, for the HTCondor whose reading we follow.
bool version_holds(std::string_view condition) {
  constexpr std::array ours{25, 7, 2};
  const std::size_t digits = std::min(condition.size(), condition.find_first_of("0123456789"));
  const std::string_view sign = trim(condition.substr(0, digits));
  std::strong_ordering order = std::strong_ordering::equal;
  const std::vector<std::string_view> parts = split(condition.substr(digits), ".");
  for (std::size_t at = 0; at < std::min(parts.size(), ours.size()) && std::is_eq(order); ++at)
    order = ours.at(at) <=> parse_number<int>(parts[at]).value_or(0);
  if (std::is_eq(order)) return sign.ends_with('=') && sign != "!=";
  return sign == "!=" || sign.starts_with(std::is_lt(order) ? '<' : '>');
}

/// The value of "name @=tag", which goes on up to the line "@tag".
std::string take_long_value(std::string_view tag, std::span<const Line>& following, const Location& where) {
  const std::string closing = fmt::format("@{}", tag);
  std::string text;
  for (; !following.empty() && following.front().text != closing; following = following.subspan(1))
    text.append(text.empty() ? "" : "\n").append(following.front().text);
  if (following.empty()) throw InputError(where, "the value has no closing " + in_quotes(closing));
  following = following.subspan(1);
  return text;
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
    if (!last_queue_ && submission_.is_inline) queue({}, submission_.where);
    if (batches_.empty())
      throw MissingInput(last_queue_.value_or(submission_.where), "the submit description queues nothing");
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
      } else if (text.starts_with("@=")) {
        macros_.define(statement, take_long_value(trim(text.substr(2)), lines, line.where), line.where);
      } else if (statement == "queue") {
        queue(read_queue_statement(macros_.expand(text, line.where), lines,
                                   {macros_, files_, submission_.folder, line.where}),
              line.where);
      } else {
        follow_directive(statement, text, line, depth);
      }
    }
  }

  /// "include [ifexist] [command] : text", "error : text" or "warning : text".
  void follow_directive(const std::string& statement, std::string_view text, const Line& line, int depth) {
    const std::size_t colon = text.find(':');
    if (colon == std::string_view::npos ||
        (statement != "include" && statement != "error" && statement != "warning"))
      throw InputError(line.where,
                       in_quotes(line.text) + " is not \"name = value\", nor a statement that is supported");
    const std::string options = to_lower(text.substr(0, colon));
    const std::string subject(trim(macros_.expand(text.substr(colon + 1), line.where)));
    if (statement == "error") throw InputError(line.where, printable(subject));
    if (statement == "warning") return files_.notes().add(line.where, printable(subject));
    if (depth == CondorFiles::max_depth)
      throw InputError(line.where, "files include one another without end");
    if (options.find("command") != std::string::npos || subject.ends_with('|')) {
      const std::string command = subject.substr(0, subject.size() - (subject.ends_with('|') ? 1 : 0));
      return read_lines(files_.output_of(command, submission_.folder, line.where), depth + 1);
    }
    const std::filesystem::path path = submission_.folder / subject;
    if (options.find("ifexist") == std::string::npos || files_.exists(path))
      read_lines(files_.open(path, line.where), depth + 1);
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
    if (word == "defined") return negated != (parse_number<double>(rest) || macros_.has_text(rest));
    if (word == "version") return negated != version_holds(rest);
    if (rest.empty() && (word == "true" || word == "yes")) return !negated;
    if (rest.empty() && (word.empty() || word == "false" || word == "no")) return negated;
    if (const auto number = parse_number<double>(word); number && rest.empty())
      return negated == (*number == 0);
    throw InputError(where, "the condition " + in_quotes(condition) + " is not supported");
  }

  void queue(const QueueStatement& statement, const Location& where) {
    if (!std::exchange(last_queue_, where)) assign(true);
    if (statement.count == 0) return;
    for (const QueueStatement::Item& item : statement.items) {
      const std::vector<std::string> fields = fields_of(item.text, statement.names.size());
      for (std::size_t at = 0; at < fields.size(); ++at) macros_.provide(statement.names[at], fields[at]);
      for (const char* name : {"ItemIndex", "Row"}) macros_.provide(name, std::to_string(item.index));
      if (processes_ + statement.count > model::max_tasks)
        throw InputError(where, fmt::format("the file passes the limit of {} tasks", model::max_tasks));
      queue_item(statement.count, where);
      processes_ += statement.count;
    }
    for (const std::string& name : statement.names) macros_.provide(name, "");
  }

  /// The processes are copies of one task, unless they differ in more than their numbers.
  void queue_item(int count, const Location& where) {
    if (count > 1) {
      macros_.take_dependence_on_process();
      Batch copies = describe(runtime_number("BLOMERS_INDEX"),
                              runtime_number(fmt::format("BLOMERS_INDEX+{}", processes_)), where);
      copies.task.count = count;
      if (!macros_.take_dependence_on_process()) return batches_.push_back(std::move(copies));
    }
    constexpr int most_unlike = 50'000;
    if (count > most_unlike) {
      throw InputError(where, fmt::format("queue: processes whose macros must be worked out one by one are "
                                          "limited to {} for each item",
                                          most_unlike));
    }
    for (int step = 0; step < count; ++step)
      batches_.push_back(describe(std::to_string(step), std::to_string(processes_ + step), where));
  }

  Batch describe(const std::string& step, const std::string& process, const Location& where) {
    macros_.provide("Step", step);
    for (const char* name : {"Process", "ProcId", "+ProcId"}) macros_.provide(name, process);
    return describe_batch(macros_, where, files_);
  }

  const Submission& submission_;
  Macros& macros_;
  CondorFiles& files_;
  std::vector<Branch> branches_;
  std::vector<Batch> batches_;
  int processes_ = 0;
  std::optional<Location> last_queue_;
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
