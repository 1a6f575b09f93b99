package dev.shardplan.cli;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Limits;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.UnknownNameException;
import dev.shardplan.algebra.catalog.Catalog;
import dev.shardplan.algebra.internal.TextFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The queries on a command line: files, standard input and {@code --sql} texts. */
final class Queries {
  private final List<QuerySource> sources = new ArrayList<>();

  /** The exit status of each fault that has been reported. */
  private final Map<String, Integer> failures = new HashMap<>();

  /** Kept, so that a fault in it is found each time that it is read. */
  private byte @Nullable [] standardInput;

  private int files;
  private int texts;

  @Spec(Spec.Target.MIXEE)
  @SuppressWarnings("NullAway.Init")
  private CommandSpec command;

  // The setters get all values so far on each call; taking the new ones keeps the order given.
  @Parameters(
      paramLabel = "QUERY",
      description =
          "A file of SQL, query JSON, algebra JSON, Substrait or a physical plan,"
              + " or - for standard input.")
  void addFiles(List<String> paths) {
    for (; files < paths.size(); files++) {
      String path = paths.get(files);
      sources.add(
          new QuerySource(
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
      sources.add(new QuerySource("--sql", () -> sql));
    }
  }

  @Option(
      names = "--param",
      paramLabel = "NAME=VALUE",
      description =
          "A parameter's value: a number, true, false, null, a [list] or text. The name of $1, and of the first ?, is 1.")
  private List<String> parameters = new ArrayList<>();

  /**
   * Acts on each query in turn. One that fails is reported and the others go on. Gives the exit
   * status.
   */
  int forEach(Catalog catalog, Consumer<Query> action) {
    forEach(catalog, "", action);
    return status();
  }

  /**
   * One of several passes. A fault is reported with the words that name the pass, unless an earlier
   * pass had it.
   */
  void forEach(Catalog catalog, String pass, Consumer<Query> action) {
    if (sources.isEmpty()) {
      throw new ParameterException(
          command.commandLine(), "Missing a query: give a file, - or --sql TEXT");
    }
    Map<String, @Nullable Object> values = Assignments.parameters(parameters);
    if (!values.isEmpty()) {
      requireReaders(values.keySet(), catalog);
    }
    List<String> labels = Labels.of(mapAll(sources, QuerySource::name));
    for (int i = 0; i < sources.size(); i++) {
      QuerySource source = sources.get(i);
      String label = labels.get(i);
      attempt(
          source,
          label,
          pass,
          () -> {
            List<Supplier<Query.Content>> parts = source.parse(catalog, values);
            for (int part = 0; part < parts.size(); part++) {
              Supplier<Query.Content> content = parts.get(part);
              String own = parts.size() == 1 ? label : label + " #" + (part + 1);
              attempt(
                  source,
                  own,
                  pass,
                  () -> action.accept(new Query(source.name(), own, content.get())));
            }
          });
    }
  }

  private void requireReaders(Set<String> given, Catalog catalog) {
    Set<String> known = new LinkedHashSet<>();
    try {
      sources.forEach(source -> known.addAll(source.parameterNames(catalog)));
    } catch (InvalidInputException unreadable) {
      // That query may be a reader. It is reported when its turn comes.
      return;
    }
    for (String parameter : given) {
      if (!known.contains(parameter)) {
        throw new UnknownNameException("parameter", parameter, known).at("--param");
      }
    }
  }

  /** The exit status that the failures so far call for. */
  int status() {
    return failures.isEmpty() ? 0 : Collections.min(failures.values());
  }

  /** Whether the command line has just one query. */
  boolean isOne(Catalog catalog) {
    try {
      return sources.size() == 1 && sources.get(0).parse(catalog, Map.of()).size() == 1;
    } catch (InvalidInputException unreadable) {
      // It is reported when its turn comes.
      return true;
    }
  }

  private void attempt(QuerySource source, String label, String pass, Runnable step) {
    try {
      Limits.runWithinStack(step);
    } catch (ShardplanException e) {
      command.commandLine().getOut().flush();
      failures.computeIfAbsent(
          label + e.getMessage(),
          unused ->
              Shardplan.report(e, source.name() + pass + ": ", command.commandLine().getErr()));
    }
  }

  private String readStandardInput() {
    try {
      if (standardInput == null) {
        standardInput = ((Shardplan) command.root().userObject()).standardInput().readAllBytes();
      }
      return StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(standardInput)).toString();
    } catch (IOException e) {
      throw new InvalidQueryException("standard input cannot be read as UTF-8 text");
    }
  }
}
