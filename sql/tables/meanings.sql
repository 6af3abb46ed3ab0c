-- Every way to read each of `distinct_cells`, in their order.
SELECT
    text,
    number,
    as_flag(text)::DOUBLE AS flag,
    CASE WHEN number IS NULL
        THEN coalesce(as_timestamp(text, 'day-first'), as_timestamp(text, 'month-first'))
    END IS NOT NULL AS is_date
FROM (
    SELECT as_text(nullif(cell, '')) AS text, as_number(cell, $mark) AS number FROM distinct_cells
);
