blomers_library(general_search HOT PUBLIC blomers::ruin_recreate blomers::reorder PRIVATE blomers::bound)
