package dev.shardplan.query.json;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.UnknownNameException;
import dev.shardplan.algebra.builder.JoinType;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.catalog.Catalog;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.ForeignKey;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The sources of one query, and the foreign keys that its paths follow from them. Each key that is
 * followed becomes one left join, directly on its source, whose columns only a path can name. A
 * path therefore never adds, drops or widens a row.
 */
final class Paths {
  /** A source, or a table that a path has reached. */
  final class Source {
    private final String alias;
    private final String prefix;
    private final @Nullable ClusterTable table;
    private final Map<ForeignKey, Source> followed = new LinkedHashMap<>();

    private Source(String alias, String prefix, @Nullable ClusterTable table) {
      this.alias = alias;
      this.prefix = prefix;
      this.table = table;
    }

    /** Rows that hold this source's, joined with all that paths reach from it. */
    Relation withPaths(Relation rows, PlanBuilder builder) {
      for (Map.Entry<ForeignKey, Source> step : followed.entrySet()) {
        Source target = step.getValue();
        ClusterTable referenced = requireNonNull(target.table);
        Terms.Subquery right =
            inner -> inner.scan(referenced, target.alias).hiddenUnder(target.alias);
        Term condition = equate(step.getKey(), "", target);
        boolean isUnique =
            !referenced.primaryKey().isEmpty()
                && step.getKey().referencedColumns().containsAll(referenced.primaryKey());
        rows =
            target.withPaths(
                isUnique
                    ? rows.join(JoinType.LEFT, right.build(builder), condition)
                    : rows.join(JoinKind.SINGLE, right, condition, Terms.of(true), ""),
                builder);
      }
      return rows;
    }

    private List<ForeignKey> keys() {
      return table == null ? List.of() : table.foreignKeys();
    }

    private boolean answersTo(String name) {
      return Names.fold("." + alias).endsWith(Names.fold("." + name));
    }

    private String columnName(int position) {
      return requireNonNull(table).columns().get(position).name();
    }

    /**
     * A key is known by its column, with or without a final {@code _id}, and by the table that it
     * references.
     */
    private List<String> namesOf(ForeignKey key) {
      String referenced =
          key.referencedTable().substring(key.referencedTable().lastIndexOf('.') + 1);
      String column = columnName(key.columns().get(0));
      return mapAll(
          key.columns().size() > 1
              ? List.of(referenced)
              : List.of(ID_SUFFIX.matcher(column).replaceFirst(""), column, referenced),
          Names::fold);
    }

    private List<ForeignKey> keysNamed(String name) {
      return keepIf(keys(), key -> namesOf(key).contains(Names.fold(name)));
    }

    private Source follow(String name) {
      List<ForeignKey> found = keysNamed(name);
      if (found.isEmpty()) {
        throw new UnknownNameException(
            "foreign key", name, mapAll(keys(), key -> namesOf(key).get(0)));
      }
      if (found.size() > 1) {
        throw new InvalidQueryException(
            "\""
                + name
                + "\" is ambiguous: expected one of "
                + mapAll(found, key -> namesOf(key).get(0)));
      }
      return followed.computeIfAbsent(
          found.get(0),
          key ->
              new Source(
                  freshAlias(alias.replace('.', '_') + "_" + namesOf(key).get(0)),
                  "",
                  tableNamed(key.referencedTable())));
    }

    private Term equate(ForeignKey key, String ownPrefix, Source target) {
      return Terms.and(
          IntStream.range(0, key.columns().size())
              .mapToObj(
                  i ->
                      Terms.column(alias, ownPrefix + columnName(key.columns().get(i)))
                          .eq(
                              Terms.column(
                                  target.alias,
                                  target.prefix
                                      + target.columnName(key.referencedColumns().get(i)))))
              .toList());
    }

    private List<Term> keysTo(Source target) {
      return mapAll(
          keepIf(keys(), key -> tableNamed(key.referencedTable()) == target.table),
          key -> equate(key, prefix, target));
    }
  }

  private static final Pattern ID_SUFFIX = Pattern.compile("(?<=.)(_[iI][dD]|Id)$");

  private final Catalog catalog;
  private final @Nullable Paths enclosing;
  private final List<Source> sources = new ArrayList<>();

  /** Shared with the enclosing queries, so that the table of a path hides no other. */
  private final Set<String> aliases;

  Paths(Catalog catalog, @Nullable Paths enclosing) {
    this.catalog = catalog;
    this.enclosing = enclosing;
    this.aliases = enclosing == null ? new HashSet<>() : enclosing.aliases;
  }

  /** Adds a source; only one that is a table has foreign keys. */
  Source add(@Nullable String alias, String prefix, @Nullable String table) {
    if (table != null && catalog.table(table).isEmpty() && catalog.view(table).isEmpty()) {
      throw new UnknownNameException("table", table, catalog.names());
    }
    Source source =
        new Source(
            Objects.requireNonNullElse(alias, ""),
            prefix,
            table == null ? null : tableNamed(table));
    aliases.add(Names.fold(source.alias));
    sources.add(source);
    return source;
  }

  /** Forgets the right side of a join that keeps none of its columns. */
  void removeLast() {
    sources.remove(sources.size() - 1);
  }

  /** The condition of the one foreign key between the last source and an earlier one. */
  Term foreignKeyOfLast() {
    Source last = sources.get(sources.size() - 1);
    List<Term> conditions = new ArrayList<>();
    for (Source earlier : sources.subList(0, sources.size() - 1)) {
      conditions.addAll(concat(earlier.keysTo(last), last.keysTo(earlier)));
    }
    if (conditions.size() != 1) {
      throw new InvalidQueryException(
          "expected \"on\", \"using\" or \"natural\", because "
              + conditions.size()
              + " foreign keys link this source with those before it");
    }
    return conditions.get(0);
  }

  /**
   * The alias of the table that a path leads to, which starts at a source or at a foreign key of
   * one.
   */
  String follow(String path) {
    List<String> steps = Splitter.on('.').splitToList(path);
    for (Paths query = this; query != null; query = query.enclosing) {
      for (int length = steps.size(); length > 0; length--) {
        String start = String.join(".", steps.subList(0, length));
        List<Source> named = keepIf(query.sources, source -> source.answersTo(start));
        if (!named.isEmpty()) {
          return length == steps.size() ? path : follow(named, steps.subList(length, steps.size()));
        }
      }
    }
    // Only now, or a key named after the table that it references would hide an enclosing query's
    // table.
    for (Paths query = this; query != null; query = query.enclosing) {
      List<Source> owners =
          keepIf(query.sources, source -> !source.keysNamed(steps.get(0)).isEmpty());
      if (!owners.isEmpty()) {
        return follow(owners, steps);
      }
    }
    List<String> known = new ArrayList<>();
    for (Source source : sources) {
      known.addAll(
          concat(List.of(source.alias), mapAll(source.keys(), key -> source.namesOf(key).get(0))));
    }
    throw new UnknownNameException(
        "source or foreign key", steps.get(0), keepIf(known, name -> !name.isEmpty()));
  }

  private static String follow(List<Source> starts, List<String> steps) {
    if (starts.size() > 1) {
      throw new InvalidQueryException(
          "\""
              + steps.get(0)
              + "\" is ambiguous: expected the path to start at one of "
              + mapAll(starts, source -> source.alias));
    }
    Source reached = starts.get(0);
    for (String step : steps) {
      reached = reached.follow(step);
    }
    return reached.alias;
  }

  private String freshAlias(String wanted) {
    return aliases.add(Names.fold(wanted)) ? wanted : freshAlias(wanted + "_");
  }

  private @Nullable ClusterTable tableNamed(String name) {
    return catalog.table(name).orElse(null) instanceof ClusterTable table ? table : null;
  }
}
