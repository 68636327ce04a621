blomers_tests(formats blomers::import blomers::plan_formats)
