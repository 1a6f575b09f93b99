package dev.shardplan.catalyst;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Draws queries in Spark's dialect. Every relation has the columns of {@link #COLUMNS}, so any can
 * stand in any place.
 */
final class RandomSql {
  /**
   * A bigint, an int, a narrow and a wide decimal, a double, a text, a collated text and a date.
   */
  static final List<String> COLUMNS = List.of("k", "a", "d", "w", "x", "s", "c", "t");

  private static final Pattern CHOICE = Pattern.compile("\\{([^{}]*)}");

  private static final String TEST =
      "{@.a {=|<|>=|<>} {0|1|2}|@.k IN (1, 2, 5)|@.s {= 'a'|LIKE 'b%'|> 'a'|IS NULL}|@.c = 'A'|@.d > 1.5|@.x {= 0.0D|> 1D}|@.t < DATE '2024-01-03'|year(@.t) + @.a > 2024"
          + "|(@.a IS NULL OR @.k > 2)|CASE WHEN @.a <> 0 THEN 4 div @.a END > 1|twice(@.a) > 1|named_struct('f', @.a).f <=> 1|exists(array(@.a, 2), e -> e > @.k)}";

  private static final String LINK =
      "{l.k = r.k|l.k = r.k|l.a = r.k|l.k = r.a|l.a = r.a|l.a <=> r.a|l.s = r.s|l.c = r.c|l.x = r.x|l.d = r.d|l.d = r.k|l.t = r.t|l.a + 1 = r.k|l.k = r.k AND l.a {=|<>|<} r.a"
          + "|(l.k = r.a OR l.a = r.k)|(l.x = r.x OR l.s = r.s)|l.k BETWEEN r.a AND r.k|l.t >= r.t AND l.t < date_add(r.t, 2)|l.a = r.k AND CASE WHEN l.a <> 0 THEN 4 div l.a END = r.a}";

  private final Random random;

  RandomSql(long seed) {
    this.random = new Random(seed);
  }

  String query() {
    String shared = relation(random.nextInt(2), false);
    String body =
        switch (random.nextInt(4)) {
          case 0 -> "SELECT * FROM " + joined(2, true);
          case 1 ->
              "SELECT "
                  + choose(
                      "{count(*)|count(DISTINCT a), sum(d)|sum(k), avg(a), min(s)|sum(w), max(t)}")
                  + " FROM "
                  + joined(1, true);
          default ->
              choose(
                      "SELECT g, {count(*)|sum(k), sum(a)|sum(d), avg(d), count(s)|sum(w), sum(x), avg(a)|sum(d * d), min(t), max(s)|sum(a) FILTER (WHERE k > 1), count(*)|count(DISTINCT k), sum(a)|count(DISTINCT k), count(DISTINCT s)|sort_array(collect_list(a)), stddev(a)}")
                  + " FROM (SELECT *, "
                  + choose("{a|s|k % 2|upper(c) COLLATE utf8_binary|x}")
                  + " AS g FROM "
                  + joined(1 + random.nextInt(2), true)
                  + ") GROUP BY "
                  + choose("{g|g|g|ROLLUP (g)}");
        };
    return "WITH v AS " + shared + " " + body;
  }

  private String relation(int depth, boolean seesShared) {
    if (depth == 0) {
      String table = choose(seesShared ? "{t0|t1|t2|t3|v}" : "{t0|t1|t2|t3}");
      return "(SELECT "
          + String.join(", ", COLUMNS)
          + " FROM "
          + table
          + (random.nextInt(3) == 0 ? " z WHERE " + test("z") : "")
          + ")";
    }
    String input = relation(depth - 1, seesShared);
    String other = relation(random.nextInt(depth), seesShared);
    return switch (random.nextInt(12)) {
      case 0 -> "(" + input + " UNION ALL " + other + ")";
      case 1 ->
          "(SELECT k, int(count(a)) a, CAST(sum(d) AS decimal(7, 2)) d, max(w) w, sum(x) x, min(s) s, 'a' COLLATE utf8_lcase c, max(t) t FROM "
              + input
              + " GROUP BY k"
              + choose("{| HAVING sum(a) > 1})");
      case 2 ->
          "(SELECT k, int(rank() OVER (PARTITION BY s ORDER BY k)) a, d, w, x, s, c, t FROM "
              + input
              + ")";
      case 3, 4 ->
          "(SELECT * FROM "
              + input
              + " l WHERE "
              + choose("{||NOT |l.a = 1 OR }")
              + "EXISTS (SELECT 1 FROM "
              + other
              + " r WHERE "
              + choose(LINK)
              + "))";
      case 5 ->
          "(SELECT * FROM "
              + input
              + " l WHERE "
              + choose("{a|k} {|NOT} IN (SELECT {a|k} FROM ")
              + other
              + "))";
      case 6 ->
          "(SELECT * FROM "
              + input
              + " l WHERE "
              + choose("l.{a|d} {<|>=} (SELECT {avg(a)|max(d)|sum(k)|count(*)} FROM ")
              + (random.nextBoolean() ? input : other)
              + choose(" r {WHERE l.k = r.k|WHERE l.s = r.s|}))");
      case 7 ->
          "(SELECT k, e a, d, w, x, s, c, t FROM "
              + input
              + " LATERAL VIEW explode(array(a, 1)) AS e)";
      default -> joined(depth, seesShared);
    };
  }

  private String joined(int depth, boolean seesShared) {
    String side = choose("{l|r}");
    boolean isMixed = random.nextBoolean();
    return "(SELECT "
        + choose("{|||||||/*+ BROADCAST(r) */ |/*+ MERGE(l) */ }")
        + COLUMNS.stream()
            .map(column -> (isMixed || column.equals("s") ? choose("{l|r}") : side) + "." + column)
            .collect(joining(", "))
        + " FROM "
        + relation(depth - 1, seesShared)
        + " l "
        + choose("{|||||LEFT|LEFT|RIGHT|FULL}")
        + " JOIN "
        + relation(random.nextInt(depth), seesShared)
        + " r ON "
        + choose(LINK)
        + (random.nextInt(4) == 0 ? " AND " + test(choose("{l|r}")) : "")
        + (random.nextInt(4) == 0 ? " WHERE " + test(choose("{l|r}")) : "")
        + ")";
  }

  private String test(String alias) {
    return choose(TEST).replace("@", alias);
  }

  /** Braces hold choices. */
  private String choose(String text) {
    String inner =
        CHOICE
            .matcher(text)
            .replaceAll(
                choice -> {
                  List<String> choices = Splitter.on('|').splitToList(choice.group(1));
                  return Matcher.quoteReplacement(choices.get(random.nextInt(choices.size())));
                });
    return inner.equals(text) ? text : choose(inner);
  }
}
