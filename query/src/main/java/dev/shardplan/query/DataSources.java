package dev.shardplan.query;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableMap;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Select;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Placement;
import dev.shardplan.sql.Sql;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The data sources that a {@link PlanBuilder} has no method for. A table is its {@code scan},
 * inline rows are its {@code values}, a query is any relation, and a join's right side takes a
 * prefix from {@link Relation#prefixed}.
 */
public final class DataSources {
  /** A quoted text or name, which stays as it is, or an operator that SQL spells differently. */
  private static final Pattern QUOTED_OR_OPERATOR =
      Pattern.compile("'[^']*+'|\"[^\"]*+\"|==|&&|\\|\\||!(?![=~])");

  private static final ImmutableMap<String, String> SQL_OPERATORS =
      ImmutableMap.of("==", "= ", "&&", " AND ", "||", " OR ", "!", " NOT ");

  private DataSources() {}

  /**
   * A replicated table of a key and a value, as the columns {@code k} and {@code v}. The key is its
   * primary key or else its first column.
   */
  public static Relation lookup(PlanBuilder builder, String name) {
    Relation rows = builder.scan(name);
    if (!(builder.catalog().table(name).orElse(null) instanceof ClusterTable table)
        || table.placement().kind() != Placement.Kind.REPLICATED
        || table.columns().size() != 2) {
      throw new InvalidQueryException(
          "\"" + name + "\" is no lookup: expected a replicated table of two columns");
    }
    int key = table.primaryKey().isEmpty() ? 0 : table.primaryKey().get(0);
    return rows.select(
            Terms.column(null, table.columns().get(key).name()),
            Terms.column(null, table.columns().get(1 - key).name()))
        .as(name, List.of("k", "v"));
  }

  /**
   * All rows of the tables. Columns pair by name, and one that a table lacks is NULL in its rows.
   */
  public static Relation union(PlanBuilder builder, List<String> tables) {
    if (tables.isEmpty()) {
      throw new InvalidQueryException("a union needs a table");
    }
    List<Relation> inputs = mapAll(tables, builder::scan);
    Map<String, String> names = new LinkedHashMap<>();
    inputs.forEach(
        input -> input.columnNames().forEach(name -> names.putIfAbsent(Names.fold(name), name)));
    List<Relation> aligned =
        mapAll(
            inputs,
            input -> {
              List<String> own = mapAll(input.columnNames(), Names::fold);
              return input.select(
                  Select.of(
                      mapAll(
                          names.values(),
                          name ->
                              (own.contains(Names.fold(name))
                                      ? Terms.column(null, name)
                                      : Terms.of(null))
                                  .as(name))));
            });
    return aligned.size() == 1
        ? aligned.get(0)
        : aligned.get(0).combine(SetOperation.Kind.UNION, true, aligned.subList(1, aligned.size()));
  }

  /**
   * A condition in SQL, in which {@code ==}, {@code &&}, {@code ||} and {@code !} also stand for
   * {@code =}, AND, OR and NOT.
   */
  public static Term condition(String expression) {
    return Sql.expression(
        QUOTED_OR_OPERATOR
            .matcher(expression)
            .replaceAll(
                found ->
                    Matcher.quoteReplacement(
                        SQL_OPERATORS.getOrDefault(found.group(), found.group()))));
  }
}
