-- `prescriptions` holds the orders whose drug is in antibiotics.txt. Those for the skin, eyes or
-- ears treat no systemic infection.
CREATE MACRO is_systemic(drug, route) AS
    route NOT IN ('AD', 'AS', 'AU', 'OD', 'OS', 'OU', 'TP')
    AND NOT regexp_matches(lower(route), 'ear|eye')
    AND NOT regexp_matches(lower(drug), 'cream|desensitization|gel|ophth oint');
