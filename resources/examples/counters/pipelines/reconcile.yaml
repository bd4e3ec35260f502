description: Counts yesterday's events again from the archive, in SQL, and compares them with the counters.
schedule: "30 0 * * *"
date_offset: -1d

tasks:
  # To try it on today's events: penstock check reconcile shop --date YYYY-MM-DD
  shop:
    check:
      rules:
        - reconcile: {counters: shop}
