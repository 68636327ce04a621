blomers_library(ledger PUBLIC blomers::scheduler_db blomers::wire)
