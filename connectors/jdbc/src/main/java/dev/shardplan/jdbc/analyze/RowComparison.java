package dev.shardplan.jdbc.analyze;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * How far several databases hold the same rows of a table. Each hashes its rows itself, and only a
 * few of the hashes travel.
 */
enum RowComparison {
  ALL_EMPTY,
  SAME,
  /** More than half of the different rows are in every database. */
  NEARLY_SAME,
  DIFFERENT;

  /** About so many rows of each are compared to tell whether they nearly agree. */
  private static final int ROWS_COMPARED = 1024;

  static RowComparison of(TableParts parts, List<ObjectNode> sources) {
    List<Long> counts = new ArrayList<>();
    parts.forEach(sources, part -> counts.add(part.count("count(*)")));
    long most = Collections.max(counts);
    if (most == 0) {
      return ALL_EMPTY;
    }
    if (2 * Collections.min(counts) < most) {
      return DIFFERENT;
    }
    long step = 1 + most / ROWS_COMPARED;
    Set<List<String>> totals = new HashSet<>();
    Multiset<String> holders = HashMultiset.create();
    parts.forEach(
        sources,
        part -> {
          // Group -1 has the rows that are not compared one by one.
          List<List<String>> groups =
              part.source()
                  .rows(
                      SqlText.of(
                          "SELECT CASE WHEN h % "
                              + step
                              + " = 0 THEN h ELSE -1 END, count(*), sum(h)::text FROM (SELECT "
                              + hash(parts, part.source().dialect())
                              + " AS h FROM %s OFFSET 0) AS hashes GROUP BY 1 ORDER BY 1",
                          part.from()));
          totals.add(groups.stream().flatMap(List::stream).toList());
          groups.stream()
              .map(group -> group.get(0))
              .filter(h -> !h.equals("-1"))
              .forEach(holders::add);
        });
    if (totals.size() == 1) {
      return SAME;
    }
    long everywhere =
        holders.entrySet().stream().filter(hash -> hash.getCount() == sources.size()).count();
    return 2 * everywhere > holders.elementSet().size() ? NEARLY_SAME : DIFFERENT;
  }

  /** Sixty bits of the MD5 of a row's text, which both dialects compute alike. */
  private static String hash(TableParts parts, Dialect dialect) {
    String cells =
        IntStream.range(0, parts.table.columns().size())
            .mapToObj(i -> "coalesce(length(c%s::text) || ':' || c%1$s::text, '')".formatted(i))
            .map(cell -> "(" + cell + " COLLATE \"C\")")
            .collect(joining(", "));
    String digits = "left(md5(array_to_string(ARRAY[" + cells + "], ',')), 15)";
    return dialect == Dialect.DUCKDB
        ? "('0x' || " + digits + ")::bigint"
        : "('x' || " + digits + ")::bit(60)::bigint";
  }
}
