package dev.shardplan.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.TextFiles;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.catalog.Catalog;
import dev.shardplan.algebra.json.AlgebraJson;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.query.json.QueryJson;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The queries on a command line: files, standard input and {@code --sql} texts. */
final class Queries {
  /** What a command does with each query. */
  @FunctionalInterface
  interface Action {
    void accept(String name, LogicalPlan query);
  }

  private record Source(String name, Supplier<String> text) {}

  private static final Pattern JSON_START = Pattern.compile("\\s*(\\{|//)");

  private final List<Source> sources = new ArrayList<>();
  private int files;
  private int texts;

  @Spec(Spec.Target.MIXEE)
  @SuppressWarnings("NullAway.Init")
  private CommandSpec command;

  // The setters get all values so far on each call; taking the new ones keeps the order given.
  @Parameters(
      paramLabel = "QUERY",
      description = "A file of SQL, query JSON or algebra JSON, or - for standard input.")
  void addFiles(List<String> paths) {
    for (; files < paths.size(); files++) {
      String path = paths.get(files);
      sources.add(
          new Source(
              path,
              () ->
                  path.equals("-")
                      ? readStandardInput()
                      : TextFiles.read(Path.of(path), InvalidQueryException::new)));
    }
  }

  @Option(names = "--sql", paramLabel = "TEXT", description = "A query, as SQL text.")
  void addTexts(List<String> statements) {
    for (; texts < statements.size(); texts++) {
      String sql = statements.get(texts);
      sources.add(new Source("--sql", () -> sql));
    }
  }

  /**
   * Acts on each query in turn. One that fails is reported and the others go on. Gives the exit
   * status.
   */
  int forEach(Catalog catalog, Action action) {
    if (sources.isEmpty()) {
      throw new ParameterException(
          command.commandLine(), "Missing a query: give a file, - or --sql TEXT");
    }
    Set<Integer> failures = new TreeSet<>();
    for (Source source : sources) {
      attempt(
          source,
          failures,
          () -> {
            for (Supplier<LogicalPlan> query : parse(source, catalog)) {
              attempt(source, failures, () -> action.accept(source.name, query.get()));
            }
          });
    }
    return failures.isEmpty() ? 0 : Collections.min(failures);
  }

  private void attempt(Source source, Set<Integer> failures, Runnable step) {
    try {
      step.run();
    } catch (ShardplanException e) {
      command.commandLine().getOut().flush();
      failures.add(Shardplan.report(e, source.name + ": ", command.commandLine().getErr()));
    }
  }

  private static List<Supplier<LogicalPlan>> parse(Source source, Catalog catalog) {
    String text = TextFiles.withoutByteOrderMark(source.text.get());
    boolean isJson =
        Names.fold(source.name).endsWith(".json") || JSON_START.matcher(text).lookingAt();
    return isJson ? List.of(() -> readJson(text, catalog)) : Sql.parseScript(text, catalog);
  }

  private static LogicalPlan readJson(String text, Catalog catalog) {
    JsonNode json = Json.parseObjectLiteral(text, InvalidQueryException::new);
    return QueryJson.isQuery(json)
        ? QueryJson.relation(json, PlanBuilder.over(catalog), Map.of()).build()
        : AlgebraJson.read(json, catalog);
  }

  private String readStandardInput() {
    try {
      return StandardCharsets.UTF_8
          .newDecoder()
          .decode(
              ByteBuffer.wrap(
                  ((Shardplan) command.root().userObject()).standardInput().readAllBytes()))
          .toString();
    } catch (IOException e) {
      throw new InvalidQueryException("standard input cannot be read as UTF-8 text");
    }
  }
}
