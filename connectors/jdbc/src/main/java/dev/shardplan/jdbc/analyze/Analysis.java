package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.cluster.Cluster;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The part of an analysis that reads rows: it checks a draft's promises and gathers statistics. */
final class Analysis {
  private final StateDraft draft;
  private final Databases databases;
  private final Scratch scratch;
  private final Analyzer.Listener listener;
  private final BrokenPromises broken;
  private final Scaling scaling;

  /** The tables that have a temporary file as their source while the analysis lasts. */
  private final Map<String, ListedRows> listed = new HashMap<>();

  Analysis(
      StateDraft draft,
      Databases databases,
      Scratch scratch,
      Analyzer.Listener listener,
      Scaling scaling) {
    this.scaling = scaling;
    this.draft = draft;
    this.databases = databases;
    this.scratch = scratch;
    this.listener = listener;
    broken = new BrokenPromises(draft, listener::note);
  }

  /** Takes a script's rows for a table that has no source. */
  void include(ListedRows rows) {
    if (!draft.sourcesOf(rows.table()).isEmpty()) {
      return;
    }
    if (rows.source() == null) {
      onlyCount(rows, rows.gap());
    } else {
      draft.table(rows.table()).set("source", rows.source());
      listed.put(Names.fold(rows.table()), rows);
    }
  }

  private void onlyCount(ListedRows rows, @Nullable String gap) {
    draft
        .table(rows.table())
        .put("rows", Math.round(rows.count() * scaling.of(rows.table())))
        .remove("source");
    draft.tidy(rows.table());
    if (gap != null) {
      listener.note("table " + rows.table() + ": only counted its rows: " + gap);
    }
  }

  private List<TableParts> tables() {
    return mapAll(draft.toCluster().tables(), table -> new TableParts(table, scratch));
  }

  private boolean isFresh(TableParts parts) {
    return parts.areAll("file", "jdbc") && draft.isDeclared(parts.table.name());
  }

  Cluster run(int sampleRows) {
    keepIf(tables(), this::isFresh).forEach(parts -> broken.reinstate(parts.table.name()));
    listener.progress(0, 1, "comparing shards");
    Replication.settle(keepIf(tables(), this::isFresh), draft, broken, listener::note);

    List<TableParts> tables = new ArrayList<>(tables());
    List<TableParts> fresh = keepIf(tables, this::isFresh);
    int steps = 2 * fresh.size() + 1;
    KeyChecks keys = new KeyChecks(draft, databases, broken);
    List<TableProfile> profiles = new ArrayList<>();
    for (TableParts parts : fresh) {
      listener.progress(profiles.size(), steps, "reading " + parts.table);
      profile(parts, profiles);
    }
    Cluster read = draft.toCluster();
    // A table whose listed rows could not be read has just lost its source.
    tables.replaceAll(
        parts ->
            parts.table.source().isPresent()
                    && read.table(parts.table.name()).orElseThrow().source().isEmpty()
                ? new TableParts(read.table(parts.table.name()).orElseThrow(), scratch)
                : parts);
    listener.progress(fresh.size(), steps, "checking keys and placements");
    for (TableProfile profile : profiles) {
      keys.checkNotNull(profile);
      keys.checkPrimaryKey(profile.copy().parts);
      keys.checkUniqueIndexes(profile.copy().parts);
    }
    keepIf(tables, parts -> !isFresh(parts)).forEach(parts -> keys.checkUnreadShards(parts.table));
    ImmutableMap<String, TableParts> byName = Maps.uniqueIndex(tables, parts -> parts.table.name());
    Predicate<TableParts> isFresh = this::isFresh;
    tables.forEach(
        parts -> keys.checkForeignKeys(parts, name -> requireNonNull(byName.get(name)), isFresh));
    new PlacementChecks(draft, broken).check(tables, isFresh);

    JoinColumns joins = new JoinColumns(profiles);
    int done = fresh.size() + 1;
    for (TableProfile profile : profiles) {
      listener.progress(done++, steps, "sampling " + profile.table());
      profile.writeTo(
          draft.table(profile.table().name()),
          sampleRows == 0 || profile.rows() == 0
              ? null
              : new RowSampler(profile, joins.of(profile), scratch).draw(sampleRows));
    }
    tables.forEach(this::writePartitions);
    scaling.apply(profiles, joins, draft);
    listener.progress(steps, steps, "done");
    return finish(profiles);
  }

  /**
   * A view may fail on some row, and a dump may hold a value that cannot be read. Neither must keep
   * the other tables from being analyzed.
   */
  private void profile(TableParts parts, List<TableProfile> profiles) {
    ListedRows rows = listed.get(Names.fold(parts.table.name()));
    if (rows != null && rows.lacksAKeyOf(parts.table)) {
      onlyCount(rows, "the script does not give all values of a key");
      return;
    }
    Set<String> unknown = rows == null ? Set.of() : rows.unknown();
    try {
      profiles.add(TableProfile.of(new WorkingCopy(parts)).without(unknown));
      if (!unknown.isEmpty()) {
        listener.note(
            "table "
                + parts.table
                + ": no statistics for "
                + String.join(", ", unknown)
                + ", where the script has computed values or ones that the type lacks here");
      }
    } catch (ShardplanException e) {
      if (Thread.currentThread().isInterrupted() || (rows == null && !databases.isView(parts))) {
        throw e;
      }
      if (rows == null) {
        listener.note("view " + parts.table + " has no statistics: " + e.getMessage());
      } else {
        onlyCount(rows, ListedRows.gapOf(e));
      }
    }
  }

  private void writePartitions(TableParts parts) {
    String name = parts.table.name();
    boolean hasOwnFiles =
        isFresh(parts) && parts.areFiles() && !listed.containsKey(Names.fold(name));
    FoundPartitions.write(
        hasOwnFiles ? FoundPartitions.ofFolders(parts) : draft.partitionsOf(name),
        parts.table,
        draft.table(name));
    if (draft.table(name).has("partitions")) {
      draft.tidy(name);
    }
  }

  private Cluster finish(List<TableProfile> profiles) {
    listed.keySet().forEach(table -> draft.table(table).remove("source"));
    Map<String, ObjectNode> fromSingleRows = new LinkedHashMap<>();
    for (TableProfile profile : profiles) {
      String name = profile.table().name();
      fromSingleRows.put(
          name,
          PrivateStatistics.takeFrom(
              draft.table(name), profile, draft.partitionsOf(name).isEmpty()));
      draft.tidy(name);
    }
    return draft.toCluster().withPrivateStatistics(fromSingleRows);
  }
}
