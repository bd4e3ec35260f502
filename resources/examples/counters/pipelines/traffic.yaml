description: Stands in for a web shop, by writing a log of made-up events. Pause it, or delete it, to stop them.
schedule: every 10s
missed: none

tasks:
  tidy:
    # Penstock never deletes a log, so whoever writes them must.
    run: mkdir -p logs && find logs -name 'shop-*.jsonl' -mmin +1440 -delete

  write:
    needs: [tidy]
    sql_file: sql/traffic.sql
