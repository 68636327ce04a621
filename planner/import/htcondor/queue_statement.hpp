// A submit description's "queue [count] [names] in|from|matching [files|dirs] [slice] items".
#pragma once

#include <span>
#include <string>
#include <vector>

#include "planner/import/htcondor/macros.hpp"

namespace blomers::foreign {

struct QueueStatement {
  struct Item {
    std::size_t index = 0;  ///< in the whole list, before any slice
    std::string text;
  };

  int count = 1;  ///< processes for each item
  std::vector<std::string> names;
  std::vector<Item> items{1};
};

struct QueuePlace {
  Macros& macros;
  CondorFiles& files;
  const std::filesystem::path& folder;
  const Location& where;
};

/// `text` is what follows "queue", expanded. A list in brackets may take some of the `following` lines.
QueueStatement read_queue_statement(std::string_view text, std::span<const Line>& following,
                                    const QueuePlace& place);

/// An item's values for `count` names. Each ends at a comma or a space, but the last takes all the rest.
std::vector<std::string> fields_of(std::string_view item, std::size_t count);

}  // namespace blomers::foreign
