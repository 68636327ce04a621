// Damage that SQLite cannot see, inside a block, gives wrong numbers at worst.
#include <cstdint>

#include "db/history/query.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace blomers;
  const history::Query query{.to = Timestamp::max()};
  for (const std::size_t tier : {0U, 1U}) {
    for (const auto unit : {reports::Unit::number, reports::Unit::bytes}) {
      history::CurveBuilder maker(query, {tier, Seconds{60}}, unit);
      maker.add({reinterpret_cast<const char*>(data), size}, 2, 1);
      maker.points();
      history::BlockWriter writer(
          {.tier = tier,
           .columns = std::make_shared<const std::vector<reports::Series>>(2, reports::Series{"", unit}),
           .bytes = {reinterpret_cast<const char*>(data), size}});
      if (const history::Period last = writer.reopen(); last.count > 0) writer.append(last);
    }
  }
  return 0;
}
