blomers_library(formats HOT PUBLIC blomers::model PRIVATE pugixml::pugixml)
