-- Fills schema.sql with :orders orders, of which this database keeps the accounts from :low to :high.
SET TimeZone = 'UTC';
SET session_replication_role = replica;
CREATE TABLE gifts(id bigint PRIMARY KEY, account_id uuid NOT NULL, to_account uuid NOT NULL);
CREATE TEMP TABLE own AS
  SELECT a, md5('a' || a)::uuid AS account FROM generate_series(0, :orders / 50 - 1) a
  WHERE md5('a' || a)::uuid BETWEEN ':low' AND ':high';
CREATE TEMP TABLE placed AS SELECT 50 * a + n AS i, a, n, account FROM generate_series(0, 49) n, own ORDER BY n, a;

INSERT INTO countries VALUES ('DE', 'Germany'), ('US', 'United States'), ('FR', 'France');
INSERT INTO products
  SELECT i, 'p' || i, (ARRAY['toys', 'Books', 'games'])[1 + i % 3], i % 999 * 1.25 FROM generate_series(0, :orders / 5 - 1) i;
INSERT INTO accounts(id, name, country, created_at)
  SELECT account, 'Acct ' || a, (ARRAY['DE', 'US', 'FR'])[1 + a % 3], '2026-01-01' FROM own;
INSERT INTO users(id, account_id, email, name, created_at)
  SELECT 10 * a + n, account, 'User' || 10 * a + n || '@Example.com', 'Émile' || n, '2026-01-01' FROM placed WHERE n < 10;
-- Three orders of an account share each instant, so a page's key needs the id too.
INSERT INTO orders(id, account_id, user_id, status, total, fee, created_at)
  SELECT md5('o' || i)::uuid, account, 10 * a + n % 10, (enum_range(NULL::order_status))[1 + i % 4], i % 977 * 1.01,
    i % 300, timestamptz '2026-10-01' + n / 3 * interval '1 day' + a * interval '1 second' FROM placed;
INSERT INTO line_items(id, account_id, order_id, product_id, qty, price)
  SELECT i, account, md5('o' || i)::uuid, i * 7 % (:orders / 5), 1 + i % 4, 1.25 FROM placed;
INSERT INTO gifts
  SELECT i, account, md5('a' || i * 31 % (:orders / 50))::uuid FROM placed WHERE n < 20;

CREATE INDEX ON line_items(order_id);
CREATE INDEX ON gifts(account_id);
ANALYZE
