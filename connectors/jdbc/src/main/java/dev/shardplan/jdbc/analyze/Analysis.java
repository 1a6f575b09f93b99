package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.cluster.Cluster;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** The part of an analysis that reads rows: it checks a draft's promises and gathers statistics. */
final class Analysis {
  private final StateDraft draft;
  private final Databases databases;
  private final Scratch scratch;
  private final Analyzer.Listener listener;
  private final BrokenPromises broken;

  Analysis(StateDraft draft, Databases databases, Scratch scratch, Analyzer.Listener listener) {
    this.draft = draft;
    this.databases = databases;
    this.scratch = scratch;
    this.listener = listener;
    broken = new BrokenPromises(draft, listener::note);
  }

  private List<TableParts> tables() {
    return mapAll(draft.toCluster().tables(), table -> new TableParts(table, scratch));
  }

  private boolean isFresh(TableParts parts) {
    return parts.areAll("file", "jdbc") && draft.isDeclared(parts.table.name());
  }

  Cluster run(Scaling scaling, int sampleRows) {
    keepIf(tables(), this::isFresh).forEach(parts -> broken.reinstate(parts.table.name()));
    listener.progress(0, 1, "comparing shards");
    Replication.settle(keepIf(tables(), this::isFresh), draft, broken, listener::note);

    List<TableParts> tables = tables();
    List<TableParts> fresh = keepIf(tables, this::isFresh);
    int steps = 2 * fresh.size() + 1;
    KeyChecks keys = new KeyChecks(draft, databases, broken);
    List<TableProfile> profiles = new ArrayList<>();
    for (TableParts parts : fresh) {
      listener.progress(profiles.size(), steps, "reading " + parts.table);
      profile(parts, profiles);
    }
    listener.progress(fresh.size(), steps, "checking keys and placements");
    for (TableProfile profile : profiles) {
      keys.checkNotNull(profile);
      keys.checkPrimaryKey(profile.copy().parts);
    }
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
    scaling.apply(profiles, joins, draft);
    listener.progress(steps, steps, "done");
    return finish(profiles);
  }

  /** A view may fail on some row, which must not keep the tables from being analyzed. */
  private void profile(TableParts parts, List<TableProfile> profiles) {
    try {
      profiles.add(TableProfile.of(new WorkingCopy(parts)));
    } catch (ShardplanException e) {
      if (Thread.currentThread().isInterrupted() || !databases.isView(parts)) {
        throw e;
      }
      listener.note("view " + parts.table + " has no statistics: " + e.getMessage());
    }
  }

  private Cluster finish(List<TableProfile> profiles) {
    Map<String, ObjectNode> fromSingleRows = new LinkedHashMap<>();
    for (TableProfile profile : profiles) {
      String name = profile.table().name();
      fromSingleRows.put(name, PrivateStatistics.takeFrom(draft.table(name), profile));
      draft.tidy(name);
    }
    return draft.toCluster().withPrivateStatistics(fromSingleRows);
  }
}
