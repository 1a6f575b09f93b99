package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.ForeignKey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/**
 * Guesses which columns will be joined, so that samples can count their matches. A guess is never
 * written as a key; a wrong one only gathers a statistic that no query uses.
 */
final class JoinColumns {
  private static final int MOST_MATCHES_OF_A_KEY = 32;
  private static final int MOST_MATCHES_OF_A_REFERENCE = 4;

  /** A column of this many values refers to a key if it spans nearly the key's whole range. */
  private static final int FEWEST_VALUES = 100;

  private static final double NEARLY_ALL = 0.98;

  /** The rows of another column are to be counted for each sampled value of one's own. */
  record Match(ColumnProfile own, ColumnProfile other) {}

  /** For each column that refers to a key, that key. */
  private final Map<ColumnProfile, ColumnProfile> keys = new LinkedHashMap<>();

  JoinColumns(List<TableProfile> tables) {
    List<ColumnProfile> columns =
        tables.stream()
            .flatMap(table -> table.columns().stream())
            .filter(column -> column.min != null && column.max != null)
            .toList();
    List<ColumnProfile> candidates =
        ImmutableList.sortedCopyOf(
            Comparator.comparingDouble(key -> key.distinct), keepIf(columns, ColumnProfile::isKey));
    for (ColumnProfile column : keepIf(columns, column -> !column.isKey())) {
      List<ColumnProfile> alike = keepIf(candidates, key -> haveOneType(column, key));
      Stream.<BiPredicate<ColumnProfile, ColumnProfile>>of(
              JoinColumns::isDeclared, JoinColumns::isNamedAfter, JoinColumns::spans)
          .flatMap(test -> alike.stream().filter(key -> test.test(column, key)))
          .findFirst()
          .ifPresent(key -> keys.put(column, key));
    }
  }

  private static boolean haveOneType(ColumnProfile column, ColumnProfile key) {
    return (column.type().isInteger() && key.type().isInteger())
        || (column.type().isText() && key.type().isText())
        || (column.type().equals(key.type()) && List.of(Type.DATE, Type.UUID).contains(key.type()));
  }

  private static boolean isDeclared(ColumnProfile column, ColumnProfile key) {
    return column
        .copy
        .table
        .foreignKeys()
        .contains(
            new ForeignKey(
                ImmutableList.of(column.position),
                key.copy.table.name(),
                ImmutableList.of(key.position)));
  }

  /**
   * As {@code seller_user_id} is after {@code users.id}, or {@code o_custkey} after {@code
   * c_custkey}.
   */
  private static boolean isNamedAfter(ColumnProfile column, ColumnProfile key) {
    String stem = Names.fold(key.name()).replaceFirst("^[a-z]{1,3}_(?=.{4})", "");
    String table =
        Names.fold(key.copy.table.name())
            .replaceFirst("^.*\\.", "")
            .replaceFirst("ies$", "y")
            .replaceFirst("s$", "");
    return letters(column.name())
            .endsWith(letters(stem.matches("id|key|code|no|name") ? table + stem : stem))
        && column.distinct * NEARLY_ALL <= key.distinct;
  }

  private static String letters(String name) {
    return CharMatcher.anyOf("_ -").removeFrom(Names.fold(name));
  }

  private static boolean spans(ColumnProfile column, ColumnProfile key) {
    return column.min instanceof Long min
        && column.max instanceof Long max
        && key.min instanceof Long first
        && key.max instanceof Long last
        && column.distinct >= FEWEST_VALUES
        && min >= first
        && max <= last
        && (double) max - first >= NEARLY_ALL * ((double) last - first);
  }

  /** The key that a column refers to, or else the column itself. */
  ColumnProfile keyOf(ColumnProfile column) {
    return keys.getOrDefault(column, column);
  }

  /** A key is matched with all that refers to it, and a reference with its skewed siblings. */
  List<Match> of(TableProfile table) {
    List<Match> matches = new ArrayList<>();
    for (ColumnProfile own : table.columns()) {
      keys.keySet().stream()
          .filter(other -> keyOf(other) == keyOf(own) && (own.isKey() || other.isSkewed()))
          .sorted(Comparator.comparingDouble(other -> -other.present))
          .limit(own.isKey() ? MOST_MATCHES_OF_A_KEY : MOST_MATCHES_OF_A_REFERENCE)
          .forEach(other -> matches.add(new Match(own, other)));
    }
    return matches;
  }
}
