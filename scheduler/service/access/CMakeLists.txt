blomers_library(access PUBLIC blomers::ledger)
