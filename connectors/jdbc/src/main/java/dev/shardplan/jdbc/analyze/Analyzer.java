package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.cluster.Cluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gathers tables and their statistics into a cluster state. Immutable.
 *
 * <pre>{@code
 * Cluster cluster = Analyzer.of(List.of("data/")).writeTo(Path.of("cluster.json"));
 * }</pre>
 */
public final class Analyzer {
  public static final int MOST_SAMPLE_ROWS = 1000;

  /** Hears how the work goes. */
  public interface Listener {
    /** So many of all steps are done, and the named one begins. */
    default void progress(int done, int total, String step) {}

    /** Something that the user should know, such as a column of numbers that was read as text. */
    default void note(String message) {}
  }

  private final ImmutableList<String> sources;
  private final Databases.Login login;
  private final Scaling scaling;
  private final int sampleRows;
  private final ImmutableMap<String, String> fileOptions;
  private final Listener listener;

  private Analyzer(
      ImmutableList<String> sources,
      Databases.Login login,
      Scaling scaling,
      int sampleRows,
      ImmutableMap<String, String> fileOptions,
      Listener listener) {
    this.sources = sources;
    this.login = login;
    this.scaling = scaling;
    this.sampleRows = sampleRows;
    this.fileOptions = fileOptions;
    this.listener = listener;
  }

  /**
   * Each source is a CSV or Parquet file, a folder or glob of them, an SQL script such as a dump,
   * or a JDBC URL. Several URLs are the shards of the same tables. With no source, an existing
   * state is refreshed from those that it names.
   */
  public static Analyzer of(List<String> sources) {
    return new Analyzer(
        ImmutableList.copyOf(sources),
        new Databases.Login(null, null),
        new Scaling(1, ImmutableSet.of()),
        MOST_SAMPLE_ROWS,
        ImmutableMap.of(),
        new Listener() {});
  }

  /** Logs in to PostgreSQL as this user, with the password that an environment variable holds. */
  public Analyzer withLogin(@Nullable String user, @Nullable String passwordVariable) {
    return new Analyzer(
        sources,
        new Databases.Login(user, passwordVariable),
        scaling,
        sampleRows,
        fileOptions,
        listener);
  }

  /** Projects the statistics to so many times the rows, in all tables but those that are fixed. */
  public Analyzer withScale(double factor, Collection<String> fixedTables) {
    if (!(factor >= 1 && factor <= Scaling.LARGEST)) {
      throw new InvalidInputException("the scale must be from 1 to a billion, not " + factor);
    }
    return new Analyzer(
        sources,
        login,
        new Scaling(factor, ImmutableSet.copyOf(fixedTables)),
        sampleRows,
        fileOptions,
        listener);
  }

  /** Keeps at most so many of each table's rows among the private statistics; with 0, none. */
  public Analyzer withSampleRows(int rows) {
    if (rows < 0 || rows > MOST_SAMPLE_ROWS) {
      throw new InvalidInputException(
          "a sample has from 0 to " + MOST_SAMPLE_ROWS + " rows, not " + rows);
    }
    return new Analyzer(sources, login, scaling, rows, fileOptions, listener);
  }

  /**
   * Gives these fields, such as {@code delimiter} or {@code skip}, to the sources of the files that
   * are named. Values are written as on the command line.
   */
  public Analyzer withFileOptions(Map<String, String> options) {
    return new Analyzer(
        sources, login, scaling, sampleRows, ImmutableMap.copyOf(options), listener);
  }

  public Analyzer withListener(Listener other) {
    return new Analyzer(sources, login, scaling, sampleRows, fileOptions, other);
  }

  /**
   * Writes the state, or refreshes the one in the file. If anything fails, the file is untouched.
   */
  public Cluster writeTo(Path file) {
    Cluster cluster =
        analyze(
            Files.exists(file) ? Cluster.load(file) : null,
            file.toAbsolutePath().resolveSibling(""));
    try {
      cluster.save(file);
    } catch (IOException e) {
      throw new ShardplanException(file + ": cannot write the file: " + e, e);
    }
    return cluster;
  }

  /**
   * A new state, or an existing one with fresh statistics.
   *
   * @param directory what the state's paths are relative to
   */
  public Cluster analyze(@Nullable Cluster existing, Path directory) {
    if (existing == null && sources.isEmpty()) {
      throw new InvalidInputException(
          "name a file, folder or JDBC URL to analyze, or a cluster state to refresh");
    }
    if (!Files.isDirectory(directory)) {
      throw new InvalidInputException("no such folder").at(directory.toString());
    }
    try (Scratch scratch = new Scratch(directory)) {
      List<String> urls =
          keepIf(sources, source -> source.regionMatches(true, 0, "jdbc:", 0, "jdbc:".length()));
      List<Path> paths =
          mapAll(keepIf(sources, source -> !urls.contains(source)), FileCatalog::existing);
      StateDraft draft = new StateDraft(existing, directory, urls.size());
      List<Path> scripts = keepIf(paths, ScriptFile::isOne);
      ScriptRows rows = new ScriptRows(scratch);
      ScriptSchema script;
      try (rows) {
        listener.progress(0, 1, "reading scripts");
        script = SqlScript.read(scripts, rows, listener::note);
      }
      Map<CreatedTable, Declaration> created = script.declare();
      Databases databases = new Databases(urls, login, scratch);
      FileCatalog files = new FileCatalog(scratch, draft, listener, fileOptions);
      ViewImport views = new ViewImport(draft, databases, listener::note);
      created.values().forEach(draft::declare);
      keepIf(databases.tables(), views::givesWayTo).forEach(draft::declare);
      files.read(keepIf(paths, path -> !scripts.contains(path)));
      for (String table : sources.isEmpty() ? draft.tableNames() : List.<String>of()) {
        files.refresh(table);
        databases.refresh(table, draft);
      }
      draft.finishDeclaring(listener::note);
      views.run(ScriptViews.of(script, listener::note), !sources.isEmpty(), scratch);
      scaling.check(draft.toCluster());
      Analysis analysis = new Analysis(draft, databases, scratch, listener, scaling);
      created.forEach(
          (table, declared) -> rows.of(table, declared.name).ifPresent(analysis::include));
      return analysis.run(sampleRows);
    }
  }
}
