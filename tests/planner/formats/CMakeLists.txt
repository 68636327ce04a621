blomers_tests(formats blomers::htcondor blomers::import blomers::plan_formats)
