-- The patients in new data that a run learned from. Two hospitals may use the same ids, so a stay
-- is the same only if the network, which is never refitted, also gives it the same risks.
SELECT DISTINCT now.patient_id
FROM now JOIN earlier USING (stay_id, hour)
WHERE earlier.split <> 'test'
GROUP BY now.patient_id, stay_id
HAVING bool_and(abs(now.network - earlier.network) < 1e-5 * earlier.network);
