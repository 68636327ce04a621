#include "planner/import/htcondor/condor_files.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <bit>

#include "core/encoding.hpp"
#include "core/raw_bytes.hpp"
#include "core/text.hpp"
#include "planner/formats/fields.hpp"
#include "planner/model/variables/login_variables.hpp"

namespace blomers::foreign {
namespace {

/// $ENV() may have named anything.
bool may_travel(const std::string& name) {
  return !trim(name).empty() && name.size() <= formats::max_name_size && printable(name) == name &&
         name.find('=') == std::string::npos && name[0] != '-' && !model::stays_behind(name);
}

}  // namespace

Lines lines_of(std::string_view text, const std::string& file, Comments comments) {
  const auto is_control = [](unsigned char letter) { return letter < ' ' && letter != '\t'; };
  Lines lines;
  bool continued = false;
  for (int number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find('\n'), text.size() - 1);
    const std::string_view line = trim(text.substr(0, end + 1));
    text.remove_prefix(end + 1);
    if (comments == Comments::dropped && line.starts_with('#')) continue;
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

std::uint64_t hash_of(std::string_view text, std::uint64_t hash) {
  // With a zero byte, so that it matters where one text ends and the next begins.
  return stable_hash({"\0", 1}, stable_hash(text, hash));
}

CondorFiles::CondorFiles(const std::string& file, const ImportContext& context, Timestamp now, Notes& notes)
    : beside_(std::filesystem::path(file).parent_path()),
      context_(context),
      now_(now),
      random_(std::bit_cast<std::uint64_t>(unix_seconds(now))),
      notes_(notes) {}

CondorFiles::Opened CondorFiles::parse(std::string_view text, const std::string& file, Comments comments) {
  Opened opened{lines_of(text, file, comments), hash_of("")};
  for (const Line& line : opened.lines) opened.digest = hash_of(line.text, opened.digest);
  return opened;
}

const Lines& CondorFiles::use(const Opened& opened) {
  sources_.digest = hash_of(std::to_string(opened.digest), sources_.digest);
  return opened.lines;
}

const Lines& CondorFiles::open(const std::filesystem::path& path, const Location& named) {
  return open(path, named, Comments::dropped);
}

const Lines& CondorFiles::open_list(const std::filesystem::path& path, const Location& named) {
  sources_.has_lists = true;
  return open(path, named, Comments::kept);
}

const Lines& CondorFiles::open(const std::filesystem::path& path, const Location& named, Comments comments) {
  if (!base_ && path.is_relative() && context_.read(path)) base_ = "";
  if (!base_ && path.is_relative() && context_.read(beside_ / path)) base_ = beside_;
  const std::string file = (base() / path).lexically_normal();
  if (const auto known = opened_.find({file, comments}); known != opened_.end()) return use(known->second);
  const std::optional<std::string> bytes = context_.read(base() / path);
  if (!bytes) throw MissingInput(named, fmt::format("there is no file \"{}\"", printable(file)));
  spend(bytes->size(), named);
  const std::string text = (comments == Comments::kept ? decode_keeping_bytes : decode_text)(*bytes, file);
  return use(opened_.emplace(std::pair{file, comments}, parse(text, file, comments)).first->second);
}

const Lines& CondorFiles::output_of(const std::string& command, const std::filesystem::path& folder,
                                    const Location& named) {
  const std::string name = "the output of " + in_quotes(command);
  if (!context_.run) throw CommandInput(named, name + " is not known yet");
  const std::string key = folder.string() + '\n' + command;
  if (const auto known = outputs_.find(key); known != outputs_.end()) return use(known->second);
  const std::optional<std::string> bytes = context_.run(command, base() / folder);
  if (!bytes) throw InputError(named, fmt::format("the command {} has failed", in_quotes(command)));
  spend(bytes->size(), named);
  return use(outputs_.emplace(key, parse(decode_keeping_bytes(*bytes, name), name, Comments::dropped))
                 .first->second);
}

bool CondorFiles::exists(const std::filesystem::path& path) {
  sources_.digest = hash_of("exists", sources_.digest + 1);
  return context_.read(base() / path) || (!base_ && context_.read(beside_ / path));
}

std::vector<std::string> CondorFiles::matching(const std::string& pattern,
                                               const std::filesystem::path& folder) {
  std::vector<std::string> paths = context_.find(pattern, base() / folder);
  const std::vector<std::string> folders =
      pattern.ends_with('/') ? paths : context_.find(pattern + '/', base() / folder);
  sources_.has_lists = true;
  sources_.digest = hash_of("matching", sources_.digest + 1);
  for (std::string& path : paths) {
    if (std::ranges::binary_search(folders, path + '/')) path += '/';
    sources_.digest = hash_of(path, sources_.digest);
  }
  std::ranges::sort(paths);
  return paths;
}

std::optional<std::string> CondorFiles::variable(const std::string& name) {
  if (const auto found = exported_.find(name); found != exported_.end()) return found->second;
  std::optional<std::string> value = assumed_.contains(name) ? assumed_[name] : context_.variable(name);
  if (value) sources_.variables[name] = *value;
  return value;
}

std::map<std::string, std::string> CondorFiles::variables_matching(const std::string& patterns) const {
  std::vector<std::string> wanted;
  std::vector<std::string> unwanted;
  for (const std::string_view pattern : split(patterns, ",; \t"))
    pattern.starts_with('!') ? unwanted.emplace_back(pattern.substr(1)) : wanted.emplace_back(pattern);
  std::map<std::string, std::string> variables = assumed_;
  if (context_.environment) {
    for (const model::Variable& each : context_.environment()) variables.emplace(each.name, each.value);
  }
  std::erase_if(variables, [&](const auto& entry) {
    const auto matches = [&](const std::string& pattern) {
      return ::fnmatch(pattern.c_str(), entry.first.c_str(), FNM_CASEFOLD) == 0;
    };
    return (!wanted.empty() && std::ranges::none_of(wanted, matches)) ||
           std::ranges::any_of(unwanted, matches) || !may_travel(entry.first);
  });
  return variables;
}

void CondorFiles::export_variables(const std::string& patterns) {
  if (exported_patterns_.insert(patterns).second) exported_.merge(variables_matching(patterns));
}

void CondorFiles::spend(std::size_t bytes, const Location& where) {
  constexpr std::int64_t for_each_step = 16;
  spent_ += static_cast<std::int64_t>(bytes) + for_each_step;
  if (spent_ <= formats::max_input_size.count) return;
  throw InputError(where, "with its files and macros put in place, the workflow passes the limit of " +
                              format_bytes(formats::max_input_size));
}

}  // namespace blomers::foreign
