penstock_plugin(counters
  SOURCES counter_engine.cpp counter_settings.cpp
    archive/archive.cpp archive/archivist.cpp archive/spool.cpp archive/spool_state.cpp
    events/collector.cpp events/delimited_fields.cpp events/event_batch.cpp events/event_parser.cpp
    events/json_fields.cpp events/set_aside.cpp
    logs/chunk_reader.cpp logs/intake_log.cpp logs/log_file.cpp logs/log_finder.cpp logs/log_listing.cpp
    logs/log_record.cpp logs/stream.cpp
    model/amount.cpp model/series.cpp model/sketch.cpp model/subject.cpp model/tally.cpp model/windows.cpp
    queries/answers.cpp queries/funnel_answer.cpp queries/get_answer.cpp queries/named_figures.cpp
    queries/question.cpp queries/status_answer.cpp queries/top_answer.cpp
    repair/rebuild.cpp repair/reconcile.cpp
    serving/intake_service.cpp serving/posted_events.cpp serving/query_service.cpp serving/services.cpp
    store/checkpoint.cpp store/claim.cpp store/clearing.cpp store/counter_store.cpp store/flush.cpp
    store/reading.cpp store/rows.cpp store/spill.cpp store/top_keeper.cpp store/top_list.cpp
    tailing/session.cpp tailing/station.cpp tailing/tailer.cpp
  PRIVATE penstock_net penstock_parsing Boost::json PkgConfig::xxhash ZLIB::ZLIB)
