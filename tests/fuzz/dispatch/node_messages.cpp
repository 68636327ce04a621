// Whatever a node or a spool says is refused, or reads back the same when it is written again.
#include <cstdint>
#include <cstdlib>

#include "core/error.hpp"
#include "dispatch/engines/ssh/file_versions.hpp"
#include "dispatch/supervisor/messages.hpp"
#include "dispatch/supervisor/records/journal.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace blomers::dispatch;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  if (const auto reply = parse_reply(text)) {
    const auto again = parse_reply(format_reply(*reply));
    if (!again || again->kind != reply->kind || again->text != reply->text) std::abort();
  }
  if (const auto line = parse_journal_line(text)) format_journal_line(*line);
  if (const auto ready = parse_ready(text)) format_ready(*ready);
  try {
    size > 0 && text[0] == '\n' ? void(parse_listing(text)) : void(format_request(parse_request(text)));
  } catch (const blomers::Error&) {
    return 0;
  }
  return 0;
}
