#include "planner/formats/pools/benchmarks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "core/error.hpp"
#include "core/text.hpp"

namespace blomers::formats {
namespace {

using model::Index;

constexpr int max_machines = 100'000;

/// The numbers of a text, line by line, past blank lines and "#" comments.
class NumberScanner {
 public:
  NumberScanner(std::string_view text, const std::string& file) : rest_(text), file_(file) { skip_blanks(); }

  bool done() const { return rest_.empty(); }
  /// Whether the last number taken was the last on its line.
  bool line_ended() const { return done() || next_line_ != line_; }

  double number(std::string_view what) {
    if (done()) refuse(fmt::format("the file ends where {} should be", what));
    line_ = next_line_;
    std::size_t length = 0;
    while (length < rest_.size() && !is_blank(rest_[length]) && rest_[length] != '#') ++length;
    word_ = rest_.substr(0, length);
    rest_.remove_prefix(length);
    skip_blanks();
    const std::optional<double> value = parse_number<double>(word_);
    if (!value) refuse(fmt::format("{} should be {}, but is not a number", in_quotes(word_), what));
    if (*value < 0) refuse(fmt::format("{} should be {}, but is negative", in_quotes(word_), what));
    if (*value > 1e12)
      refuse(fmt::format("{} should be {}, but is above the limit of 1e12", in_quotes(word_), what));
    return *value;
  }

  int whole(std::string_view what, int low, int high) {
    const double value = number(what);
    if (value == std::floor(value) && value >= low && value <= high) return static_cast<int>(value);
    refuse(fmt::format("{} should be {}, a whole number from {} to {}", in_quotes(word_), what, low, high));
  }

  /// How many numbers the coming line has, counted up to 4.
  int coming_line_length() const {
    NumberScanner ahead = *this;
    int count = 0;
    for (; !ahead.done() && count < 4 && (count == 0 || !ahead.line_ended()); ++count)
      ahead.number("a count or a time");
    return count;
  }

  void expect_end(const std::string& of) const {
    if (!done()) throw InputError({file_, next_line_}, "the file goes on after " + of);
  }

  [[noreturn]] void refuse(const std::string& cause) const { throw InputError({file_, line_}, cause); }

 private:
  /// DOS editors end a file with Ctrl-Z.
  static bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r') || c == '\x1a'; }

  void skip_blanks() {
    while (!rest_.empty() && (is_blank(rest_[0]) || rest_[0] == '#')) {
      if (rest_[0] == '\n') ++next_line_;
      rest_.remove_prefix(rest_[0] == '#' ? std::min(rest_.size(), rest_.find('\n')) : 1);
    }
  }

  std::string_view rest_;
  std::string_view word_;
  const std::string& file_;
  int line_ = 1;
  int next_line_ = 1;
};

struct BenchmarkHeader {
  int jobs = 0;
  int machines = 0;
  bool third_field = false;
};

BenchmarkHeader read_benchmark_header(NumberScanner& scanner) {
  const int length = scanner.coming_line_length();
  BenchmarkHeader header{.jobs = scanner.whole("the number of jobs", 1, model::max_tasks),
                         .third_field = length == 3};
  if (length != 2 && length != 3)
    scanner.refuse("the first line should hold the numbers of jobs and of machines");
  header.machines = scanner.whole("the number of machines", 1, max_machines);
  if (header.third_field) scanner.number("the header's third field");
  return header;
}

/// Builds a problem whose jobs are chains, on machines that run one task at a time.
class ChainBuilder {
 public:
  explicit ChainBuilder(int machines) {
    for (int machine = 0; machine < machines; ++machine) {
      named_.problem.nodes.push_back({{{0, {1}}}});
      named_.outline.nodes.push_back({std::to_string(machine)});
    }
  }

  void start_job() {
    named_.outline.jobs.push_back({std::to_string(named_.problem.jobs.size())});
    named_.problem.jobs.emplace_back();
    position_ = 0;
  }

  /// `machines` is ascending, with a time for each.
  void add_task(const std::vector<Index>& machines, const std::vector<double>& times) {
    model::Problem& problem = named_.problem;
    const auto [shape, added] = shapes_.try_emplace(machines, problem.shapes.size());
    if (added) {
      problem.node_sets.push_back({machines});
      problem.shapes.push_back({shape->second});
    }
    model::Problem::Task task{
        .job = static_cast<Index>(problem.jobs.size() - 1),
        .shape = shape->second,
        .estimate = std::reduce(times.begin(), times.end()) / static_cast<double>(times.size()),
        .durations = static_cast<Index>(problem.durations.size())};
    problem.durations.insert(problem.durations.end(), times.begin(), times.end());
    if (position_ > 0) {
      task.after = {static_cast<Index>(problem.gates.size())};
      problem.gates.push_back({{static_cast<Index>(problem.tasks.size() - 1)}});
      named_.outline.jobs.back().precedence.push_back(
          {std::to_string(position_), {named_.task_names.back()}});
    }
    problem.tasks.push_back(std::move(task));
    named_.task_names.push_back(std::to_string(position_++));
  }

  model::NamedProblem finish() && { return std::move(named_); }

 private:
  model::NamedProblem named_;
  std::map<std::vector<Index>, Index> shapes_;
  int position_ = 0;
};

/// A shop as it is written, until it is known whether its machines count from 0 or from 1.
class ShopReader {
 public:
  ShopReader(std::string_view text, const std::string& file)
      : scanner_(text, file), header_(read_benchmark_header(scanner_)) {}

  model::NamedProblem read_fixed_routes() && {
    while (start_job()) {
      do {
        start_task();
        read_option();
      } while (!scanner_.line_ended());
    }
    return build(uses_last_);
  }

  model::NamedProblem read_flexible_routes() && {
    while (start_job()) {
      for (int tasks = scanner_.whole("a job's number of tasks", 1, model::max_tasks); tasks > 0; --tasks) {
        start_task();
        for (int options = scanner_.whole("a task's number of machines", 1, max_machines); options > 0;
             --options)
          read_option();
      }
      if (!scanner_.line_ended()) scanner_.refuse("the line goes on after the job's last task");
    }
    return build(uses_last_ || (header_.third_field && !uses_zero_));
  }

 private:
  using Options = std::map<Index, double>;

  bool start_job() {
    if (std::ssize(jobs_) == header_.jobs) {
      scanner_.expect_end(fmt::format("the {} jobs that its first line gives", header_.jobs));
      return false;
    }
    if (scanner_.done())
      scanner_.refuse(fmt::format("the file ends after {} of its {} jobs", jobs_.size(), header_.jobs));
    jobs_.emplace_back();
    return true;
  }

  void start_task() {
    if (++tasks_ > model::max_tasks)
      scanner_.refuse(fmt::format("the file passes the limit of {} tasks", model::max_tasks));
    jobs_.back().emplace_back();
  }

  void read_option() {
    const int machine = scanner_.whole("a machine", 0, header_.machines);
    uses_zero_ = uses_zero_ || machine == 0;
    uses_last_ = uses_last_ || machine == header_.machines;
    if (uses_zero_ && uses_last_) {
      scanner_.refuse(
          fmt::format("machines 0 and {0} are both used, but there are only {0}", header_.machines));
    }
    if (scanner_.line_ended()) scanner_.refuse(fmt::format("machine {} has no time", machine));
    const double time = scanner_.number("a time");
    if (jobs_.back().back().emplace(machine, time).first->second != time) {
      scanner_.refuse(fmt::format("a task has two times for machine {}", machine));
    }
  }

  model::NamedProblem build(bool from_one) const {
    ChainBuilder builder(header_.machines);
    for (const std::vector<Options>& job : jobs_) {
      builder.start_job();
      for (const Options& options : job) {
        std::vector<Index> machines;
        std::vector<double> times;
        for (const auto& [machine, time] : options) {
          machines.push_back(machine - (from_one ? 1 : 0));
          times.push_back(time);
        }
        builder.add_task(machines, times);
      }
    }
    return std::move(builder).finish();
  }

  NumberScanner scanner_;
  BenchmarkHeader header_;
  std::vector<std::vector<Options>> jobs_;
  int tasks_ = 0;
  bool uses_zero_ = false;
  bool uses_last_ = false;  ///< the machine whose number is the count, which only counting from 1 has
};

}  // namespace

model::NamedProblem read_etc(std::string_view text, const std::string& file) {
  NumberScanner scanner(text, file);
  const int first_line = scanner.coming_line_length();
  const bool has_header = first_line == 2 || first_line == 3;
  const BenchmarkHeader header = has_header ? read_benchmark_header(scanner) : BenchmarkHeader{512, 16};
  const std::string size =
      fmt::format("the {} x {} times that {}", header.jobs, header.machines,
                  has_header ? "its first line gives" : "a file with no line \"tasks machines\" has");
  ChainBuilder builder(header.machines);
  std::vector<Index> machines(header.machines);
  std::iota(machines.begin(), machines.end(), 0);
  std::vector<double> times(header.machines);
  for (int job = 0; job < header.jobs; ++job) {
    for (double& time : times) {
      if (scanner.done()) scanner.refuse("the file ends before " + size);
      time = scanner.number("a time");
    }
    builder.start_job();
    builder.add_task(machines, times);
  }
  scanner.expect_end(size);
  return std::move(builder).finish();
}

model::NamedProblem read_jobshop(std::string_view text, const std::string& file) {
  return ShopReader(text, file).read_fixed_routes();
}

model::NamedProblem read_flexible(std::string_view text, const std::string& file) {
  return ShopReader(text, file).read_flexible_routes();
}

}  // namespace blomers::formats
