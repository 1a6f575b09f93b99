package dev.shardplan.benchmarks;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Hunts for cliffs. It plans random queries on tables of billions of rows, each in two spellings
 * that mean the same, and counts those whose prices differ more than tenfold, or of which a plan
 * holds a large product or gathers a large table. No query needs either.
 *
 * <p>Arguments: the number of queries, 10,000 by default, and the seed.
 */
public final class Spellings {
  private static final double MOST_RATIO = 10;
  private static final double MOST_PAIRS = 1e12;
  private static final double MOST_GATHERED = 5e7;
  private static final Pattern CHOICE = Pattern.compile("\\{([^{}]*)}");

  /**
   * Two spellings, whose rows have a kind and an amount. Capitals after a dollar stand for the same
   * thing in both: two inputs, a column of each, a test of the second, and an aggregate.
   */
  private record Pair(String name, String one, String other) {}

  private static final List<Pair> PAIRS =
      List.of(
          new Pair(
              "IN, EXISTS",
              "SELECT kind, amount FROM $A a WHERE $X IN (SELECT $Y FROM $B b WHERE $T)",
              "SELECT kind, amount FROM $A a WHERE EXISTS (SELECT 1 FROM $B b WHERE $Y = $X AND $T)"),
          new Pair(
              "IN, join",
              "SELECT kind, amount FROM $A a WHERE $X IN (SELECT $Y FROM $B b WHERE $T)",
              "SELECT kind, amount FROM $A a JOIN (SELECT DISTINCT $Y y FROM $B b WHERE $T) b ON y = $X"),
          new Pair(
              "EXISTS, count",
              "SELECT kind, amount FROM $A a WHERE EXISTS (SELECT 1 FROM $B b WHERE $Y = $X AND $T)",
              "SELECT kind, amount FROM $A a WHERE (SELECT count(*) FROM $B b WHERE $Y = $X AND $T) > 0"),
          new Pair(
              "NOT EXISTS, left join",
              "SELECT kind, amount FROM $A a WHERE NOT EXISTS (SELECT 1 FROM $B b WHERE $Y = $X AND $T)",
              "SELECT a.kind, a.amount FROM $A a LEFT JOIN $B b ON $Y = $X AND $T WHERE b.id IS NULL"),
          new Pair(
              "NOT IN, NOT EXISTS",
              "SELECT kind, amount FROM $A a WHERE $X NOT IN (SELECT $Y FROM $B b WHERE $T)",
              "SELECT kind, amount FROM $A a WHERE NOT EXISTS (SELECT 1 FROM $B b WHERE ($Y = $X OR $Y IS NULL OR $X IS NULL) AND $T)"),
          new Pair(
              "ALL, NOT EXISTS",
              "SELECT kind, amount FROM $A a WHERE amount >= ALL (SELECT amount FROM $B b WHERE $Y = $X)",
              "SELECT kind, amount FROM $A a WHERE NOT EXISTS (SELECT 1 FROM $B b WHERE $Y = $X AND b.amount > a.amount)"),
          new Pair(
              "window, grouped join",
              "SELECT kind, amount FROM (SELECT kind, amount, $F(amount) OVER (PARTITION BY $X) f FROM $A a) t WHERE amount < f",
              "SELECT kind, amount FROM $A a JOIN (SELECT $X x, $F(amount) f FROM $A a GROUP BY 1) t ON x IS NOT DISTINCT FROM $X WHERE amount < f"),
          new Pair(
              "rank, maximum",
              "SELECT kind, amount FROM (SELECT kind, amount, rank() OVER (PARTITION BY $X ORDER BY amount DESC) r FROM $A a) t WHERE r = 1",
              "SELECT kind, amount FROM $A a JOIN (SELECT $X x, max(amount) f FROM $A a GROUP BY 1) t ON x IS NOT DISTINCT FROM $X AND amount = f"),
          new Pair(
              "subquery, grouped join",
              "SELECT kind, amount FROM $A a WHERE amount < (SELECT $F(amount) FROM $B b WHERE $Y = $X AND $T)",
              "SELECT kind, amount FROM $A a JOIN (SELECT $Y y, $F(amount) f FROM $B b WHERE $T GROUP BY 1) t ON y = $X WHERE amount < f"),
          new Pair(
              "lateral, DISTINCT ON",
              "SELECT kind, t.amount FROM $A a, LATERAL (SELECT amount FROM $B b WHERE $Y = $X ORDER BY day, id LIMIT 1) t",
              "SELECT kind, t.amount FROM $A a JOIN (SELECT DISTINCT ON ($Y) $Y y, amount FROM $B b ORDER BY $Y, day, id) t ON y = $X"),
          new Pair(
              "OR, union",
              "SELECT a.kind, b.amount FROM $A a JOIN $B b ON a.ref = b.id OR a.alt = b.id WHERE $T",
              "SELECT a.kind, b.amount FROM $A a JOIN $B b ON a.ref = b.id WHERE $T UNION ALL SELECT a.kind, b.amount FROM $A a JOIN $B b ON a.alt = b.id WHERE a.ref <> b.id AND $T"),
          new Pair(
              "OR of EXISTS, union",
              "SELECT kind, amount FROM $A a WHERE EXISTS (SELECT 1 FROM $B b WHERE $X IN (b.ref, b.alt) AND $T)",
              "SELECT kind, amount FROM $A a WHERE $X IN (SELECT ref FROM $B b WHERE $T UNION SELECT alt FROM $B b WHERE $T)"),
          new Pair(
              "view, its text",
              "WITH v AS (SELECT a.kind, a.day, b.amount, b.kind other, b.note FROM $A a LEFT JOIN $B b ON b.id = $X WHERE $T) SELECT kind, amount FROM v WHERE other = 3 AND day < '2024-02-01'",
              "SELECT a.kind, b.amount FROM $A a LEFT JOIN $B b ON b.id = $X WHERE $T AND b.kind = 3 AND a.day < '2024-02-01'"));

  private Spellings() {}

  public static void main(String[] arguments) {
    int queries = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 10_000;
    Random random = new Random(arguments.length > 1 ? Long.parseLong(arguments[1]) : 0);
    Optimizer optimizer =
        Optimizer.forCluster(
            EverydayTables.of(
                100_000_000,
                "{'name': 'm', 'count': 8, 'cores': 16, 'ram': '64 GiB'}",
                "'generic'"));
    ListMultimap<String, String> cliffs = MultimapBuilder.treeKeys().arrayListValues().build();
    for (int query = 0; query < queries; query++) {
      Pair pair = PAIRS.get(query % PAIRS.size());
      UnaryOperator<String> fill = draw(random);
      List<String> texts = List.of(fill.apply(pair.one), fill.apply(pair.other));
      List<Plan> plans =
          mapAll(texts, sql -> optimizer.optimize(Sql.parse(sql, optimizer.cluster())));
      int dearer = plans.get(0).estimate().seconds() > plans.get(1).estimate().seconds() ? 0 : 1;
      String fault = faultOf(plans.get(dearer), plans.get(1 - dearer));
      if (fault != null) {
        cliffs.put(
            "%s: %s of spelling %d".formatted(pair.name, fault, dearer + 1), texts.get(dearer));
      }
    }
    cliffs
        .asMap()
        .forEach(
            (kind, texts) ->
                System.out.printf(
                    "%5d  %s%n       %s%n",
                    texts.size(),
                    kind,
                    Collections.min(texts, Comparator.comparingInt(String::length))));
    System.out.printf(
        Locale.ROOT,
        "%d of %d queries (%.1f%%) have a cliff%n",
        cliffs.size(),
        queries,
        100.0 * cliffs.size() / queries);
  }

  private static UnaryOperator<String> draw(Random random) {
    String input =
        "{events|orders|users|regions|(SELECT * FROM {events|orders|users} WHERE {kind = 3|amount < 9|day >= '2025-09-01'|id = 7})|(SELECT o.* FROM {events|orders} o JOIN users u ON u.id = o.ref WHERE u.{kind|amount} < 5)}";
    Map<String, String> parts =
        new TreeMap<>(
            Map.of(
                "$A",
                input,
                "$B",
                input,
                "$X",
                "a.{id|ref|ref|alt|kind}",
                "$Y",
                "b.{id|ref|ref|alt|kind}",
                "$T",
                "{true|b.kind = 3|b.amount > 500|b.day = '2024-05-05'}",
                "$F",
                "{avg|max|count}"));
    parts.replaceAll((hole, choices) -> choose(choices, random));
    String around =
        choose(
            "SELECT {count(*) FROM (%s) q|kind, sum(amount) FROM (%s) q GROUP BY kind|* FROM (%s) q ORDER BY amount LIMIT 10|* FROM (%s) q LIMIT 10}",
            random);
    return sql ->
        around.formatted(
            Pattern.compile("\\$[A-Z]")
                .matcher(sql)
                .replaceAll(
                    hole -> Matcher.quoteReplacement(requireNonNull(parts.get(hole.group())))));
  }

  private static String choose(String text, Random random) {
    String inner =
        CHOICE
            .matcher(text)
            .replaceAll(
                choice -> {
                  List<String> choices = Splitter.on('|').splitToList(choice.group(1));
                  return Matcher.quoteReplacement(choices.get(random.nextInt(choices.size())));
                });
    return inner.equals(text) ? text : choose(inner, random);
  }

  private static @Nullable String faultOf(Plan dearer, Plan cheaper) {
    for (PhysicalNode node : concat(dearer.nodes(), cheaper.nodes())) {
      if (node.operator() instanceof Operator.Join join
          && join.algorithm() == Operator.JoinAlgorithm.NESTED_LOOP
          && node.input().estimate().rows() * node.inputs().get(1).estimate().rows() > MOST_PAIRS) {
        return "a product";
      }
      if (node.operator() instanceof Operator.Send send
          && send.targets().size() == 1
          && node.estimate().rows() > MOST_GATHERED) {
        return "a gather";
      }
    }
    return dearer.estimate().seconds() > MOST_RATIO * cheaper.estimate().seconds()
        ? "the price"
        : null;
  }
}
