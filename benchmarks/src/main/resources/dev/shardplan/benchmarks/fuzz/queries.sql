SELECT d + 1, ts + INTERVAL '1 month', date_trunc('month', ts), extract(year FROM d) FROM w WHERE d BETWEEN DATE '1994-01-01' AND DATE '1996-01-01'
SELECT sum(m * 1.5), avg(f), min(ts) FROM w WHERE m > 0.5 AND f < 100.0 AND ts >= TIMESTAMP '2020-06-01 00:00:00' GROUP BY o HAVING sum(m) > 10
SELECT k FROM t, w WHERE a = m AND k = f AND a IN (1, 2.5, 3) AND round(m, 1) <> 2 AND f / 2 >= 0.25
SELECT s, count(*) FROM t JOIN u ON t.k = u.k JOIN v ON c = b WHERE s LIKE 'x%' AND a * 2 > 10 GROUP BY s ORDER BY 2 DESC LIMIT 5 OFFSET 1
SELECT upper(s) FROM t WHERE substr(s, 1, 2) = 'x' OR length(s) > 3 OR s ~ '^a.*' OR lpad(s, 4, '0') < 'b' OR CAST(s AS integer) = 1
SELECT power(2.0, 10), repeat('ab', 3), to_char(DATE '2020-01-01', 'YYYY'), make_date(2020, 1, 2), INTERVAL '1 day' * 2, CAST('1.5' AS decimal(4, 1))
SELECT * FROM pairs p LEFT JOIN recent r ON p.a = r.m FULL JOIN v ON c = p.b WHERE d IS NULL OR d - 30 < DATE '1997-01-01'
SELECT k FROM t WHERE a > (SELECT avg(b) FROM u WHERE u.k = t.k) AND NOT EXISTS (SELECT 1 FROM u WHERE b = t.a AND u.k <> t.k)
WITH x AS (SELECT k, sum(b) AS n FROM u GROUP BY k) SELECT x.k FROM x, t WHERE x.k = t.k AND n = (SELECT max(n) FROM x)
SELECT a, sum(b), count(DISTINCT b) FROM t JOIN u ON t.k = u.k OR t.a = u.b GROUP BY ROLLUP (a, p) UNION ALL SELECT 1, m, f FROM w
SELECT avg(m) OVER (PARTITION BY o ORDER BY d RANGE BETWEEN INTERVAL '1 day' PRECEDING AND CURRENT ROW), ntile(4) OVER (ORDER BY f) FROM w
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY a) FILTER (WHERE a = 1 IS NOT NULL) FROM t GROUP BY DISTINCT CUBE (s, p), s
