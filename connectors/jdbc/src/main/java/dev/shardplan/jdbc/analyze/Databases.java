package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.ForeignKey;
import dev.shardplan.cluster.TableColumn;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The databases of an analysis: what they hold together, and which keys they enforce. */
final class Databases {
  static final String DUCKDB = "jdbc:duckdb:";

  /** Who logs in, and the environment variable that holds the password. */
  record Login(@Nullable String user, @Nullable String passwordVariable) {}

  private final Scratch scratch;
  private final Map<ObjectNode, DatabaseCatalog> catalogs = new LinkedHashMap<>();

  /** Reads the catalogs at these URLs, which are shards of one database. */
  Databases(List<String> urls, Login login, Scratch scratch) {
    this.scratch = scratch;
    List<ObjectNode> sources = mapAll(urls, url -> source(url, login));
    if (Set.copyOf(sources).size() < sources.size()) {
      throw new InvalidInputException("a URL is named twice, which would count its rows twice");
    }
    for (DatabaseCatalog catalog : mapAll(sources, this::catalog)) {
      if (catalog.relations.isEmpty()) {
        throw new InvalidInputException("there is no table that may be read").at(catalog.place);
      }
    }
  }

  private ObjectNode source(String url, Login login) {
    ObjectNode source = Json.typed("jdbc");
    if (url.startsWith(DUCKDB)) {
      return source.put(
          "url", DUCKDB + scratch.relative(FileCatalog.existing(url.substring(DUCKDB.length()))));
    }
    source.put("url", url);
    if (login.user != null) {
      source.put("user", login.user);
    }
    return login.passwordVariable == null
        ? source
        : source.put("passwordEnv", login.passwordVariable);
  }

  private DatabaseCatalog catalog(ObjectNode source) {
    return catalogs.computeIfAbsent(
        source.deepCopy().remove(List.of("schema", "table", "level", "copies")),
        database -> new DatabaseCatalog(database, scratch));
  }

  /** The stored tables of the databases that were read so far, with a source for each shard. */
  Collection<Declaration> tables() {
    Map<String, Declaration> tables = new LinkedHashMap<>();
    for (DatabaseCatalog catalog : catalogs.values()) {
      catalog.relations.forEach(
          (name, shard) -> {
            if (!catalog.views.containsKey(name)) {
              tables.merge(name, shard, Databases::together);
            }
          });
    }
    return tables.values();
  }

  /** Two shards as one table, with the promises that both make. */
  private static Declaration together(Declaration one, Declaration other) {
    Map<String, Declaration.Field> others =
        Maps.uniqueIndex(other.columns, Declaration.Field::name);
    if (others.size() != one.columns.size()
        || !one.columns.stream()
            .allMatch(
                own ->
                    others.containsKey(own.name())
                        && others.get(own.name()).type().equals(own.type()))) {
      throw new InvalidInputException("its shards have different columns or types")
          .at("table " + one.name);
    }
    Declaration both = new Declaration(one.name, one.origin);
    one.columns.forEach(
        own -> both.columns.add(own.nullable() ? own : requireNonNull(others.get(own.name()))));
    if (one.primaryKey.equals(other.primaryKey)) {
      both.primaryKey.addAll(one.primaryKey);
    }
    one.foreignKeys.stream().filter(other.foreignKeys::contains).forEach(both.foreignKeys::add);
    for (Declaration.Index index : one.indexes) {
      (other.indexes.contains(index) ? Set.of(index) : other.indexes)
          .stream()
              .flatMap(match -> index.sharedWith(match).stream())
              .findFirst()
              .ifPresent(both.indexes::add);
    }
    both.otherIndexes.addAll(Sets.union(one.otherIndexes, other.otherIndexes));
    // They only price a scan, so one shard's may stand for all.
    both.partitions.addAll(one.partitions);
    both.sources.addAll(one.sources);
    both.sources.addAll(other.sources);
    return both;
  }

  /** Types a table's guessed columns again, from the databases that the state names for it. */
  void refresh(String table, StateDraft draft) {
    List<ObjectNode> sources = draft.sourcesOf(table);
    boolean areDatabases =
        sources.stream().allMatch(source -> source.path("type").asText().equalsIgnoreCase("jdbc"));
    draft.retype(
        table,
        (areDatabases ? describe(table, sources) : Optional.<Declaration>empty())
            .orElseGet(() -> new Declaration(table)));
  }

  /** What a table's sources have now, unless one of them has nothing of its name. */
  private Optional<Declaration> describe(String table, List<ObjectNode> sources) {
    List<Declaration> shards = new ArrayList<>();
    sources.forEach(source -> catalog(source).find(source, table).ifPresent(shards::add));
    // Shards that the user put together may differ, and then none speaks for all.
    return shards.stream()
        .findFirst()
        .filter(first -> shards.size() == sources.size())
        .filter(first -> shards.stream().allMatch(shard -> types(shard).equals(types(first))));
  }

  private static Map<String, Type> types(Declaration table) {
    return Maps.transformValues(
        Maps.uniqueIndex(table.columns, Declaration.Field::name), Declaration.Field::type);
  }

  /** Whether there is just one database, which can then compute a view by itself. */
  boolean areOne() {
    return catalogs.size() == 1;
  }

  Collection<ViewDefinition> views() {
    return definitions(catalog -> catalog.views);
  }

  Collection<ViewDefinition> materializedViews() {
    return definitions(catalog -> catalog.materializedViews);
  }

  private Collection<ViewDefinition> definitions(
      Function<DatabaseCatalog, Map<String, ViewDefinition>> kind) {
    Map<String, ViewDefinition> views = new LinkedHashMap<>();
    for (DatabaseCatalog catalog : catalogs.values()) {
      kind.apply(catalog)
          .forEach(
              (name, view) ->
                  views.merge(
                      name,
                      view,
                      (one, other) ->
                          one.sql().equals(other.sql())
                              ? one
                              : new ViewDefinition(
                                  one.asTable(),
                                  one.sql(),
                                  one.reads(),
                                  Optional.of("the shards define it differently"),
                                  one.isMySql())));
    }
    return views.values();
  }

  /** Whether a table's rows are computed by a view. */
  boolean isView(TableParts parts) {
    return parts.areAll("jdbc")
        && parts.json().stream()
            .anyMatch(
                source ->
                    stored(source, parts)
                        .filter(found -> catalog(source).views.containsKey(found.name))
                        .isPresent());
  }

  private Optional<Declaration> stored(ObjectNode source, TableParts parts) {
    return catalog(source).find(source, parts.table.name());
  }

  /** Whether the table is in one database, and has this primary key there. */
  boolean enforcePrimaryKey(TableParts parts) {
    return parts.areAll("jdbc")
        && parts.sources.size() == 1
        && stored(parts.json().get(0), parts)
            .filter(found -> are(found, found.primaryKey, parts.table, parts.table.primaryKey()))
            .isPresent();
  }

  /** Whether the table is in one database, and has a unique index on these columns there. */
  boolean enforceUnique(TableParts parts, List<Integer> columns) {
    return parts.areAll("jdbc")
        && parts.sources.size() == 1
        && stored(parts.json().get(0), parts)
            .filter(
                found ->
                    found.indexes.stream()
                        .anyMatch(
                            index ->
                                index.unique()
                                    && are(found, index.columns(), parts.table, columns)))
            .isPresent();
  }

  /** Whether each of the child's databases keeps the key, to rows that are among the parent's. */
  boolean enforce(ForeignKey key, TableParts child, TableParts parent) {
    return child.areAll("jdbc")
        && parent.areAll("jdbc")
        && kinds(child.table, key.columns()).equals(kinds(parent.table, key.referencedColumns()))
        && child.json().stream().allMatch(source -> enforces(source, key, child, parent));
  }

  private boolean enforces(ObjectNode source, ForeignKey key, TableParts child, TableParts parent) {
    Optional<Declaration> own = stored(source, child);
    Optional<Declaration> other =
        parent.json().stream()
            .flatMap(json -> Placements.copiesOf(json).stream())
            .filter(json -> json.get("url").equals(source.get("url")))
            .findFirst()
            .flatMap(json -> stored(json, parent));
    return own.isPresent()
        && other.isPresent()
        && own.get().foreignKeys.stream()
            .anyMatch(
                found ->
                    catalog(source).enforces(own.get(), found)
                        && found.table().equals(other.get().name)
                        && are(own.get(), found.columns(), child.table, key.columns())
                        && are(
                            other.get(),
                            found.referenced(),
                            parent.table,
                            key.referencedColumns()));
  }

  /** Whether these are those columns, read in types that have the equality of the stored ones. */
  private static boolean are(
      Declaration stored, List<String> names, ClusterTable table, List<Integer> positions) {
    return names.size() == positions.size()
        && IntStream.range(0, names.size())
            .allMatch(
                i -> {
                  TableColumn column = table.columns().get(positions.get(i));
                  return column.name().equalsIgnoreCase(names.get(i))
                      && kind(column.type())
                          == kind(requireNonNull(types(stored).get(names.get(i))));
                });
  }

  private static List<Type.Kind> kinds(ClusterTable table, List<Integer> columns) {
    return mapAll(KeyCopy.typesOf(table, columns), Databases::kind);
  }

  private static Type.Kind kind(Type type) {
    return type.isInteger() ? Type.Kind.BIGINT : type.kind();
  }
}
