blomers_add_all_folders()
blomers_library(planner PUBLIC blomers::model blomers::memetic
                PRIVATE blomers::baselines blomers::bound blomers::independent blomers::pools blomers::shop)
