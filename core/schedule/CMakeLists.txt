penstock_library(schedule STATIC SOURCES calendar.cpp cron.cpp cron_reader.cpp due_time.cpp timetable.cpp PUBLIC penstock_model)
