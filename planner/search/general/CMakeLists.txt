blomers_library(general_search HOT
  PUBLIC blomers::ruin_recreate
  PRIVATE blomers::bound blomers::machines blomers::reorder)
