#include "cli/client/error_excerpts.hpp"

#include <algorithm>
#include <fstream>
#include <map>
#include <set>

#include "core/json.hpp"
#include "core/text.hpp"
#include "dispatch/engines/ssh/remote_spool.hpp"

namespace blomers::cli {
namespace {

constexpr Bytes excerpt_size{2000};
constexpr std::ptrdiff_t excerpt_lines = 10;

std::string end_of_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  if (!file) return "";
  file.seekg(std::max<std::streamoff>(0, file.tellg() - std::streamoff{excerpt_size.count}));
  std::string text(excerpt_size.count, '\0');
  text.resize(static_cast<std::size_t>(file.read(text.data(), excerpt_size.count).gcount()));
  return text;
}

class ExcerptReader {
 public:
  explicit ExcerptReader(const std::string& ssh_config) : ssh_config_(ssh_config) {}

  /// Of the pre script, the command and the post script together.
  std::vector<std::string> last_lines(const Json& attempt) {
    const std::filesystem::path errors = attempt.value("errors", "");
    const std::string stem = errors.parent_path() / errors.stem();
    const std::string text = end_of_file(stem + ".pre.err") + '\n' +
                             (attempt.value("remote", false) ? read_remote(attempt.at("nodes").at(0), errors)
                                                             : end_of_file(errors)) +
                             '\n' + end_of_file(stem + ".post.err");
    // A progress bar rewrites its line after a carriage return.
    const std::vector<std::string_view> lines = split(text, "\r\n");
    return {lines.end() - std::min(excerpt_lines, std::ssize(lines)), lines.end()};
  }

 private:
  std::string read_remote(const std::string& node, const std::filesystem::path& log) {
    if (unreachable_.contains(node)) return "";
    const std::optional<std::string> text = dispatch::end_of_remote_log(
        {node, ssh_config_}, log.parent_path().filename() / log.filename(), excerpt_size);
    if (!text) unreachable_.insert(node);
    return text.value_or("");
  }

  const std::string& ssh_config_;
  std::set<std::string> unreachable_;
};

}  // namespace

void add_error_excerpts(Json& explanation, SchedulerConnection& connection, const Json& job,
                        const std::string& ssh_config) {
  std::map<std::int64_t, Json*> failures;  // by attempt
  for (Json& reason : explanation.at("reasons")) {
    if (const auto attempt = optional_member<double>(member(reason, "numbers"), "attempt"))
      failures[static_cast<std::int64_t>(*attempt)] = &reason;
  }
  if (failures.empty()) return;
  ExcerptReader reader(ssh_config);
  const Json found = connection.attempts(job, failures.begin()->first - 1, {{"failed", true}});
  for (const Json& attempt : member(found, "attempts")) {
    const auto failure = failures.find(attempt.at("attempt").get<std::int64_t>());
    if (failure == failures.end() || !attempt.contains("errors")) continue;
    if (const std::vector<std::string> lines = reader.last_lines(attempt); !lines.empty())
      (*failure->second)["errors"] = lines;
  }
}

}  // namespace blomers::cli
