package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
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
  private final DatabaseCatalog.Login login;
  private final Scaling scaling;
  private final int sampleRows;
  private final ImmutableMap<String, String> fileOptions;
  private final Listener listener;

  private Analyzer(
      ImmutableList<String> sources,
      DatabaseCatalog.Login login,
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
   * Each source is a CSV or Parquet file, a folder or glob of them, a {@code .sql} file of CREATE
   * TABLE statements or a JDBC URL. Several URLs are the shards of the same tables. With no source,
   * an existing state is refreshed from those that it names.
   */
  public static Analyzer of(List<String> sources) {
    return new Analyzer(
        ImmutableList.copyOf(sources),
        new DatabaseCatalog.Login(null, null),
        new Scaling(1, ImmutableSet.of()),
        MOST_SAMPLE_ROWS,
        ImmutableMap.of(),
        new Listener() {});
  }

  /** Logs in to PostgreSQL as this user, with the password that an environment variable holds. */
  public Analyzer withLogin(@Nullable String user, @Nullable String passwordVariable) {
    return new Analyzer(
        sources,
        new DatabaseCatalog.Login(user, passwordVariable),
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

  /** Stores at most so many of each table's rows in the state; with 0, none. */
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
      CreateTables.read(keepIf(paths, CreateTables::takes), listener::note).forEach(draft::declare);
      DatabaseCatalog.read(urls, login, scratch, listener::note).forEach(draft::declare);
      FileCatalog files = new FileCatalog(scratch, draft, listener, fileOptions);
      files.read(keepIf(paths, path -> !CreateTables.takes(path)));
      if (existing != null && sources.isEmpty()) {
        existing.tables().forEach(table -> files.refresh(table.name()));
      }
      Cluster declared = draft.finishDeclaring(listener::note);
      scaling.check(declared);
      gather(
          keepIf(declared.tables(), table -> draft.isToRefresh(table, sources.isEmpty())),
          draft,
          scratch);
      return draft.toCluster();
    }
  }

  private void gather(List<ClusterTable> tables, StateDraft draft, Scratch scratch) {
    int steps = 2 * tables.size();
    List<TableProfile> profiles = new ArrayList<>();
    for (ClusterTable table : tables) {
      listener.progress(profiles.size(), steps, "reading " + table);
      profiles.add(TableProfile.of(new WorkingCopy(table, scratch)));
    }
    JoinColumns joins = new JoinColumns(profiles);
    int done = tables.size();
    for (TableProfile profile : profiles) {
      listener.progress(done++, steps, "sampling " + profile.table());
      profile.writeTo(
          draft.table(profile.table().name()),
          sampleRows == 0 || profile.rows() == 0
              ? null
              : new RowSampler(profile, joins.of(profile), scratch).draw(sampleRows));
    }
    scaling.apply(profiles, joins, draft);
    listener.progress(steps, steps, "done");
  }
}
