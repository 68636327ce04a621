blomers_library(pool PUBLIC blomers::model blomers::wire blomers::scheduler_db)
