-- The last ten seconds of a shop. A page's rank is log-uniform, so its share of the events falls as 1/rank.
COPY (
  WITH draws AS MATERIALIZED (
    SELECT floor(pow(5000, random()))::INTEGER AS page, random() AS step, random() AS ago,
           floor(random() * 20000)::INTEGER AS visitor
    FROM range(2000)
    -- Traffic swells and ebbs every twenty minutes.
    WHERE random() < 0.7 + 0.3 * sin(epoch(now()) * 2 * pi() / 1200)
  )
  SELECT round(epoch(now()) - 10 * ago, 3) AS ts,
         'https://' || ['books', 'games', 'music', 'garden'][page % 4 + 1] || '.example.com/item/' || page AS url,
         CASE WHEN step < 0.03 THEN 'buy' WHEN step < 0.11 THEN 'cart' WHEN step < 0.36 THEN 'click'
              ELSE 'view' END AS event,
         'u' || visitor AS uid,
         ['18-24', '25-34', '35-49', '50+'][visitor % 4 + 1] AS age,
         CASE WHEN step < 0.03 THEN (4.99 + page % 40)::DECIMAL(8, 2) END AS amount
  FROM draws
  ORDER BY ts
) TO 'logs/shop-{{ slot | %Y%m%dT%H%M%S }}.jsonl' (FORMAT json)
