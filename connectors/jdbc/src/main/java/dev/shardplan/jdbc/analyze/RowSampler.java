package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import com.google.common.primitives.ImmutableDoubleArray;
import dev.shardplan.algebra.json.Json;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Draws the sample that is stored with a table. A few rows can make up most of a join, so a row is
 * the likelier to be drawn the more matches it has, and stands for the fewer rows.
 */
final class RowSampler {
  private static final double WIDEST_TEXT = 100;

  private final TableProfile table;
  private final WorkingCopy copy;
  private final List<JoinColumns.Match> matches;
  private final Scratch scratch;

  /** A row of the working copy, with about how many matches it has. */
  private record Candidate(long id, double weight, ImmutableDoubleArray matches) {}

  RowSampler(TableProfile table, List<JoinColumns.Match> matches, Scratch scratch) {
    this.table = table;
    this.copy = table.copy();
    this.matches = matches;
    this.scratch = scratch;
  }

  ObjectNode draw(int size) {
    for (ColumnProfile key : keepIf(table.columns(), ColumnProfile::isKey)) {
      copy.include(
          key.position,
          matches.stream()
              .filter(match -> match.own() == key && match.other().isSkewed())
              .flatMap(match -> match.other().common().stream())
              .map(common -> key.type().toText(common.value()))
              .distinct()
              .toList());
    }
    List<Candidate> candidates = candidates();
    double[] chances = chances(importance(candidates), size);
    Map<Long, Candidate> drawn = new TreeMap<>();
    for (int i : pick(chances)) {
      Candidate row = candidates.get(i);
      drawn.put(row.id, new Candidate(row.id, row.weight / chances[i], row.matches));
    }
    return write(drawn);
  }

  /**
   * Picks each item with its chance, by Deville and Tillé's pivotal method: neighbours duel for the
   * sum of their chances. So the picks spread evenly over the table and over the sizes of chances.
   */
  private static List<Integer> pick(double[] chances) {
    Random random = new Random(0);
    List<Integer> picked = new ArrayList<>();
    int holder = 0;
    double held = 0;
    for (int item :
        IntStream.range(0, chances.length)
            .boxed()
            .sorted(Comparator.comparingInt(i -> Math.getExponent(chances[i])))
            .toList()) {
      double sum = held + chances[item];
      boolean holderWins =
          sum < 1
              ? random.nextDouble() * sum < held
              : random.nextDouble() * (2 - sum) < 1 - chances[item];
      if (sum >= 1) {
        picked.add(holderWins ? holder : item);
      }
      holder = holderWins == (sum < 1) ? holder : item;
      held = sum < 1 ? sum : sum - 1;
    }
    // Rounding can leave the last pick just short of 1.
    return held > 0.5 ? concat(picked, List.of(holder)) : picked;
  }

  private List<Candidate> candidates() {
    StringBuilder select = new StringBuilder("SELECT t.rowid, t.weight");
    StringBuilder from = new StringBuilder(" FROM " + copy.name + " t");
    for (int i = 0; i < matches.size(); i++) {
      ColumnProfile other = matches.get(i).other();
      select.append(", coalesce(m%s.n, 0)".formatted(i));
      from.append(
          " LEFT JOIN (SELECT c%s AS v, sum(weight) AS n FROM %s GROUP BY v) m%s ON m%s.v = t.c%s"
              .formatted(other.position, other.copy.name, i, i, matches.get(i).own().position));
    }
    return scratch.list(
        select + from.toString() + " ORDER BY 1",
        row -> {
          double[] counts = new double[matches.size()];
          for (int i = 0; i < counts.length; i++) {
            counts[i] = row.getDouble(3 + i);
          }
          return new Candidate(
              row.getLong(1), row.getDouble(2), ImmutableDoubleArray.copyOf(counts));
        });
  }

  /** Equal parts of a row's share of the table, of its joins with one other table, and with two. */
  private double[] importance(List<Candidate> candidates) {
    double[] totals = new double[matches.size()];
    Arrays.setAll(
        totals,
        match ->
            Double.MIN_NORMAL
                + candidates.stream()
                    .mapToDouble(row -> row.weight * row.matches.get(match))
                    .sum());
    double[][] parts = new double[3][candidates.size()];
    for (int i = 0; i < candidates.size(); i++) {
      Candidate row = candidates.get(i);
      double sum = 0;
      double pairs = 0;
      for (int match = 0; match < totals.length; match++) {
        double share = row.matches.get(match) / totals[match];
        pairs += sum * share;
        sum += share;
      }
      parts[0][i] = row.weight;
      parts[1][i] = row.weight * sum;
      parts[2][i] = row.weight * pairs;
    }
    double[] importance = new double[candidates.size()];
    for (double[] part : parts) {
      double total = Double.MIN_NORMAL + Arrays.stream(part).sum();
      Arrays.setAll(importance, i -> importance[i] + part[i] / total);
    }
    return importance;
  }

  /** Chances in proportion to importance, none above 1, that add up to the size. */
  private static double[] chances(double[] importance, int size) {
    double[] sorted = importance.clone();
    Arrays.sort(sorted);
    double rest = Arrays.stream(sorted).sum();
    int certain = 0;
    while (certain < Math.min(size - 1, sorted.length)
        && sorted[sorted.length - 1 - certain] * (size - certain) >= rest) {
      rest -= sorted[sorted.length - 1 - certain++];
    }
    double factor = (size - certain) / rest;
    return Arrays.stream(importance)
        .map(share -> importance.length <= size ? 1 : Math.min(1, share * factor))
        .toArray();
  }

  private ObjectNode write(Map<Long, Candidate> drawn) {
    List<ColumnProfile> columns =
        keepIf(table.columns(), column -> column.hasValues() && column.width() <= WIDEST_TEXT);
    List<Candidate> chosen = List.copyOf(drawn.values());
    List<List<String>> rows =
        scratch.list(
            "SELECT "
                + String.join(", ", copy.eachColumn(i -> "c" + i + "::text"))
                + " FROM "
                + copy.name
                + " WHERE rowid IN (SELECT unnest("
                + drawn.keySet()
                + ")) ORDER BY rowid",
            row -> {
              String[] cells = new String[copy.table.columns().size()];
              for (int i = 0; i < cells.length; i++) {
                cells[i] = row.getString(i + 1);
              }
              return Arrays.asList(cells);
            });
    ObjectNode sample =
        Json.object().set("columns", Json.array(columns, column -> Json.value(column.name())));
    if (!matches.isEmpty()) {
      sample.set(
          "matches",
          Json.array(
              matches,
              match ->
                  Json.object()
                      .put("column", match.own().name())
                      .put("table", match.other().copy.table.name())
                      .put("on", match.other().name())));
    }
    ArrayNode written = sample.putArray("rows");
    for (int i = 0; i < rows.size(); i++) {
      ArrayNode row = written.addArray().add(ColumnProfile.rounded(chosen.get(i).weight));
      for (ColumnProfile column : columns) {
        row.add(column.toJson(copy.value(column.position, rows.get(i).get(column.position))));
      }
    }
    for (int index = 0; index < matches.size(); index++) {
      JoinColumns.Match match = matches.get(index);
      List<String> keys = Lists.transform(rows, row -> row.get(match.own().position));
      // A working copy that is only a sample was good enough to choose by, but not to count.
      Map<String, Long> exact =
          match.other().copy.isComplete()
              ? null
              : match.other().copy.count(match.other().position, keepIf(keys, Objects::nonNull));
      for (int i = 0; i < rows.size(); i++) {
        ((ArrayNode) written.get(i))
            .add(
                exact == null
                    ? Math.round(chosen.get(i).matches.get(index))
                    : exact.getOrDefault(keys.get(i), 0L));
      }
    }
    return sample;
  }
}
