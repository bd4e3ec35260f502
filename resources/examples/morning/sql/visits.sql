-- Stands in for a real feed: 5,000 made-up visits on each of the 30 days up to the run's date.
-- Spoilt, the feed has lost the amounts of one user in five.
SELECT
    user_id,
    1 + (user_id // 10 + (visit // 5000) % 3) % 20 AS city_id,
    CASE WHEN {{ params.spoil }}::BOOLEAN AND user_id % 5 = 2 THEN NULL
         ELSE (visit * 7919 % 20000 * 0.01)::DECIMAL(12, 2) END AS amount,
    {{ date }} - (visit // 5000)::INTEGER AS dt
FROM (SELECT range AS visit, 1 + range * 31 % 4001 AS user_id FROM range(150000))
