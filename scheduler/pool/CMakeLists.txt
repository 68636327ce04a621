blomers_library(pool PUBLIC blomers::model blomers::outlook blomers::wire blomers::scheduler_db)
