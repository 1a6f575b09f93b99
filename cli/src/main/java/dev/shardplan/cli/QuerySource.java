package dev.shardplan.cli;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.catalog.Catalog;
import dev.shardplan.algebra.expression.Parameter;
import dev.shardplan.algebra.expression.ParameterValues;
import dev.shardplan.algebra.internal.TextFiles;
import dev.shardplan.algebra.json.AlgebraJson;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.query.json.QueryJson;
import dev.shardplan.sql.Sql;
import dev.shardplan.substrait.Substrait;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A file or a text of queries, in any of their languages. */
record QuerySource(String name, Supplier<String> text) {
  private static final Pattern JSON_START = Pattern.compile("\\s*(\\{|//)");
  private static final Pattern SUBSTRAIT_FILE = Pattern.compile("(?i).*\\.(substrait|pb|binpb)");

  QuerySource {
    Supplier<String> raw = text;
    text = Suppliers.memoize(() -> TextFiles.withoutByteOrderMark(raw.get()));
  }

  /** Each query is bound when it is asked for, so that a fault in one spares the others. */
  List<Supplier<Query.Content>> parse(Catalog catalog, Map<String, @Nullable Object> parameters) {
    return mapAll(
        asWritten(catalog, parameters),
        query ->
            () ->
                parameters.isEmpty()
                    ? query.get()
                    : query.get().bind(ParameterValues.of(parameters)));
  }

  private List<Supplier<Query.Content>> asWritten(
      Catalog catalog, Map<String, @Nullable Object> parameters) {
    if (isSubstraitBytes()) {
      return List.of(() -> new Query.Logical(Substrait.read(Path.of(name), catalog)));
    }
    return isJson()
        ? mapAll(documents(), document -> () -> read(document.get(), catalog, parameters))
        : mapAll(
            Sql.parseStatements(text.get(), catalog),
            query -> () -> new Query.Logical(query.get()));
  }

  List<String> parameterNames(Catalog catalog) {
    List<String> names = new ArrayList<>();
    if (!isSubstraitBytes() && isJson()) {
      documents().forEach(document -> names.addAll(QueryJson.parameterNames(document.get())));
    }
    asWritten(catalog, Map.of())
        .forEach(query -> names.addAll(mapAll(query.get().parameters(), Parameter::name)));
    return names;
  }

  private boolean isSubstraitBytes() {
    return SUBSTRAIT_FILE.matcher(name).matches();
  }

  private boolean isJson() {
    return Names.fold(name).endsWith(".json") || JSON_START.matcher(text.get()).lookingAt();
  }

  /** Several plans come one a line, as this command writes them. */
  private List<Supplier<JsonNode>> documents() {
    List<String> lines = text.get().lines().filter(line -> !line.isBlank()).toList();
    boolean isOneALine =
        lines.size() > 1
            && lines.stream()
                .allMatch(line -> line.startsWith("{") && line.stripTrailing().endsWith("}"));
    return mapAll(
        isOneALine ? lines : List.of(text.get()),
        document -> () -> Json.parseObjectLiteral(document, InvalidQueryException::new));
  }

  private static Query.Content read(
      JsonNode json, Catalog catalog, Map<String, @Nullable Object> parameters) {
    if (json.has("relations")) {
      return new Query.Logical(Substrait.read(json, catalog));
    }
    if (json.has("fragments")) {
      return new Query.Physical(PlanJson.read(json, catalog));
    }
    if (!QueryJson.isQuery(json)) {
      return new Query.Logical(AlgebraJson.read(json, catalog));
    }
    Map<String, @Nullable Object> own =
        Maps.filterKeys(parameters, QueryJson.parameterNames(json)::contains);
    return new Query.Logical(QueryJson.relation(json, PlanBuilder.over(catalog), own).build());
  }
}
