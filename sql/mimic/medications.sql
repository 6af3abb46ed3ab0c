-- How many different drugs of each class were on order in each of the first two ICU days. A day's
-- count is known at its end, so a record that stops sooner has none.
INSERT INTO context_events BY NAME
WITH classes AS (FROM rows_of($classes, '[{"class": "VARCHAR", "pattern": "VARCHAR"}]')),
drugs AS (
    SELECT drug, class
    FROM (SELECT DISTINCT drug FROM prescriptions) JOIN classes ON regexp_matches(lower(drug), pattern)
    WHERE NOT regexp_matches(lower(drug), 'flush|dwell|catheter|powder 2%')
),
orders AS (
    SELECT
        stay_id, class, lower(trim(drug)) AS drug, hours_between(intime, starttime) AS start,
        greatest(start, coalesce(hours_between(intime, stoptime), 'infinity')) AS stop
    FROM prescriptions JOIN drugs USING (drug) JOIN icu USING (hadm_id)
    WHERE is_systemic(drug, route) AND drug_type <> 'BASE' AND starttime IS NOT NULL
),
days AS (
    SELECT stay_id, class, day FROM reach, classes, (VALUES (1), (2)) AS first_days(day)
    WHERE 24 * day <= last
)
SELECT
    days.stay_id, format('drugs_{}_day{}', days.class, day) AS name, 24 * day AS hour,
    count(DISTINCT drug) AS value
FROM days
LEFT JOIN orders
    ON orders.stay_id = days.stay_id AND orders.class = days.class
    AND start <= 24 * day AND stop > 24 * (day - 1)
GROUP BY days.stay_id, days.class, day;

-- The concepts that follow take every order for an antibiotic.
DELETE FROM prescriptions WHERE NOT regexp_matches(lower(drug), $antibiotics);
