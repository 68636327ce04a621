blomers_tests(prediction
  blomers::agent_forecasts blomers::estimates blomers::forecast_cases blomers::nodes blomers::prediction_db)
