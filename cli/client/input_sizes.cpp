#include "cli/client/input_sizes.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "core/json.hpp"
#include "core/text.hpp"
#include "protocol/orders/order.hpp"

namespace blomers::cli {
namespace {

/// The scheduler predicts no more copies of a task one by one.
constexpr int most_copies_sized = 2000;
constexpr int most_tasks_sized = 20'000;
/// A smaller file that is not one of many is taken for a script, a setting or a log.
constexpr Bytes least_lone_input = mebibytes(1);

/// The words of a command that may name its input, without their quotes.
std::vector<std::string> argument_words(std::string_view command) {
  constexpr std::size_t most_words = 16;
  std::vector<std::string> words;
  bool skip = true;  // the program, and then what follows a sign of output
  for (std::string_view word : split(command, " \t\n;|&()<")) {
    const bool is_output = word.ends_with('>') || word == "-o" || word.starts_with("--out");
    if (std::exchange(skip, is_output && word.find('=') == std::string_view::npos) || is_output) continue;
    word = word.substr(0, word.find('>'));
    if (word.starts_with('-')) word.remove_prefix(std::min(word.size() - 1, word.find('=')) + 1);
    std::string plain(word);
    std::erase_if(plain, [](char letter) { return letter == '"' || letter == '\''; });
    if (!plain.empty() && words.size() < most_words) words.push_back(std::move(plain));
  }
  return words;
}

std::string with_values(std::string_view text, const std::vector<model::Variable>& values) {
  constexpr std::string_view name_letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
  std::string expanded;
  for (std::size_t dollar = 0; (dollar = text.find('$')) != std::string_view::npos;) {
    const std::size_t braces = text.substr(dollar).starts_with("${") ? 1 : 0;
    const std::size_t begin = dollar + 1 + braces;
    const std::size_t end = std::min(text.find_first_not_of(name_letters, begin), text.size());
    const auto found = std::ranges::find(values, text.substr(begin, end - begin), &model::Variable::name);
    if (found == values.end()) return "";
    expanded.append(text.substr(0, dollar)).append(found->value);
    text.remove_prefix(std::min(end + braces, text.size()));
  }
  return expanded.append(text);
}

class InputFinder {
 public:
  InputFinder(const model::Job& job, const std::filesystem::path& directory)
      : job_(job), directory_(directory / job.directory) {
    for (const model::Task& task : job.tasks) {
      for (const std::string& word : argument_words(task.command)) ++mentions_[word];
    }
  }

  Bytes size_for(const model::Task& task, int copy) const {
    std::vector<model::Variable> values = orders::sweep_values(task, model::copy_name(task, copy));
    const std::size_t swept = values.size();
    for (const char* name : {"BLOMERS_INDEX", "SLURM_ARRAY_TASK_ID"})
      values.push_back({name, std::to_string(model::copy_index(task, copy))});
    Bytes sum;
    for (const model::File& file : task.execution.reads)
      sum = sum + (file.size.count > 0 && task.sweep.empty() ? file.size
                                                             : size_of(task, with_values(file.path, values)));
    if (!task.execution.reads.empty()) return sum;

    std::vector<std::string> candidates;
    for (const std::string& word : argument_words(task.command)) {
      if (!task.count || word.find('$') != std::string::npos) candidates.push_back(with_values(word, values));
    }
    for (std::size_t i = 0; i < swept; ++i) {
      // A value may be a file's name, or a whole command.
      candidates.push_back(values[i].value);
      std::ranges::move(argument_words(values[i].value), std::back_inserter(candidates));
    }
    for (const std::string& path : candidates) {
      const Bytes size = size_of(task, path);
      if (size.count > 0 && (task.count || size >= least_lone_input || is_one_of_many(path))) return size;
    }
    return {};
  }

 private:
  bool is_one_of_many(const std::string& word) const {
    constexpr std::size_t many = 4;
    const auto found = mentions_.find(word);
    return job_.tasks.size() >= many && found != mentions_.end() && found->second == 1;
  }

  /// 0 for what is no regular file.
  Bytes size_of(const model::Task& task, const std::string& path) const {
    std::error_code error;
    const std::uintmax_t size =
        std::filesystem::file_size(directory_ / task.execution.directory / path, error);
    return {error ? 0 : static_cast<std::int64_t>(size)};
  }

  const model::Job& job_;
  std::filesystem::path directory_;
  std::map<std::string, int> mentions_;
};

}  // namespace

Json input_sizes_of(std::span<const model::Job> jobs, const std::filesystem::path& directory) {
  Json all = Json::array();
  bool any = false;
  int sized = 0;
  for (const model::Job& job : jobs) {
    Json& tasks = all.emplace_back(Json::object());
    if (std::ssize(job.tasks) > most_tasks_sized) continue;
    const InputFinder finder(job, directory);
    for (const model::Task& task : job.tasks) {
      const int copies = task.count.value_or(1);
      if (task.command.empty() || task.division || copies > most_copies_sized || sized > most_tasks_sized)
        continue;
      sized += copies;
      std::vector<std::int64_t> sizes(copies);
      for (int copy = 0; copy < copies; ++copy) sizes[copy] = finder.size_for(task, copy).count;
      if (std::ranges::max(sizes) == 0) continue;
      tasks[task.name] = sizes;
      any = true;
    }
  }
  return any ? all : Json();
}

}  // namespace blomers::cli
