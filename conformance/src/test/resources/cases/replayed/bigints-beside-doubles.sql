SELECT
  (SELECT x2.k FROM t1 AS x2 FULL JOIN t3 AS x3 ON x2.a = x3.k
   WHERE (x3.m < -1.0 OR x2.a <> 2) AND x3.k = x1.f ORDER BY 1 LIMIT 1),
  first_value(DATE '2024-01-03')
    OVER (ORDER BY x1.s, x1.f, x0.a ROWS BETWEEN 2 PRECEDING AND 2 FOLLOWING),
  count(*) OVER (PARTITION BY x1.f, x1.s)
FROM t2 AS x0
JOIN t0 AS x1 ON x0.a <= x1.f OR (x1.s IS NOT NULL AND x0.a BETWEEN x0.a AND x1.k)
