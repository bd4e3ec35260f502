description: Builds a profile of each user in each city, and publishes it only if it is sound.

params:
  # To watch the gate stop bad data: penstock run morning --param spoil=yes
  spoil: "no"

tasks:
  visits:
    sql_file: sql/visits.sql
    into: ods.visits

  profile:
    needs: [visits]
    sql: |
      SELECT user_id, city_id, count(*) AS visits, sum(amount) AS spent, max(dt) AS last_visit
      FROM ods.visits
      WHERE dt <= {{ date }}
      GROUP BY ALL
    into: bi.user_profile

  gate:
    needs: [profile]
    check:
      table: bi.user_profile
      rules:
        - row_count: {min: 1000}
        - null_rate: {column: spent, max: 1%}

  publish:
    needs: [gate]
    transfer: {from: bi.user_profile, to: bi.user_profile}
