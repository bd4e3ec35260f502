served:
  # After a run: penstock get bi.user_profile 7_1
  bi.user_profile:
    key: [user_id, city_id]
    # Rows go to the embedded store. For Redis, remove the # from the next line and the two below it.
    # store: fast
# connections:
#   fast: {type: redis, servers: ["127.0.0.1:6379"]}
