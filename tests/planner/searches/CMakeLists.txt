blomers_tests(searches blomers::baselines blomers::bound blomers::independent blomers::shop blomers::verifier)
