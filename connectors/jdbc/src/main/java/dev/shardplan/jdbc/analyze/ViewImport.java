package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import com.google.common.hash.Hashing;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.sql.Sql;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Brings views into a state. One becomes a view of ours if its SQL means the same here. Otherwise
 * one database can compute it as a table, but shards cannot: each sees only its own rows.
 */
final class ViewImport {
  private final StateDraft draft;
  private final Databases databases;
  private final Consumer<String> notes;

  ViewImport(StateDraft draft, Databases databases, Consumer<String> notes) {
    this.draft = draft;
    this.databases = databases;
    this.notes = notes;
  }

  /** Whether the state has this view as it was imported, and not as the user wrote it. */
  private boolean wasImported(String view) {
    return draft
        .view(view)
        .filter(json -> json.path(Guesses.FIELD).asText().equals(digest(json.get("sql").asText())))
        .isPresent();
  }

  private static String digest(String sql) {
    return Hashing.murmur3_32_fixed().hashString(sql, UTF_8).toString();
  }

  /** Whether a database's table can have its name. An imported view of that name makes room. */
  boolean givesWayTo(Declaration table) {
    if (wasImported(table.name)
        && databases.materializedViews().stream()
            .noneMatch(view -> view.name().equals(table.name))) {
      draft.remove(table.name);
    }
    return draft.view(table.name).isEmpty();
  }

  /** Brings the imported views up to date and, if wanted, adds those that the state lacks. */
  void run(Collection<ViewDefinition> ofScripts, boolean addsNew, Scratch scratch) {
    Map<String, ViewDefinition> views = new LinkedHashMap<>();
    Iterables.concat(
            databases.views(),
            keepIf(databases.materializedViews(), view -> wasImported(view.name())),
            ofScripts)
        .forEach(view -> views.putIfAbsent(Names.fold(view.name()), view));
    addAll(keepIf(views.values(), view -> addsNew || wasImported(view.name())));
    if (checkMaterialized(scratch)) {
      addAll(keepIf(views.values(), view -> wasImported(view.name())));
    }
  }

  private void addAll(Collection<ViewDefinition> definitions) {
    List<ViewDefinition> views = new ArrayList<>();
    for (ViewDefinition view : definitions) {
      if (draft.find(view.name()).isPresent()) {
        if (canBeATable(view)
            && !draft.isDeclared(view.name())
            && draft.sourcesOf(view.name()).stream().allMatch(source -> source.has("url"))) {
          draft.declare(view.asTable());
        }
      } else if (draft.view(view.name()).isEmpty() || wasImported(view.name())) {
        views.add(view);
      }
    }
    if (views.isEmpty()) {
      return;
    }
    List<String> enums = enums(draft.toCluster());
    views.forEach(view -> write(view, enums));
    // Each view that goes may take those that read it along.
    for (boolean isSettled = false; !isSettled; ) {
      Cluster cluster = draft.toCluster();
      Map<ViewDefinition, String> faults = new LinkedHashMap<>();
      views.forEach(view -> fault(view, cluster).ifPresent(fault -> faults.put(view, fault)));
      faults.forEach(this::giveUp);
      isSettled = !views.removeAll(faults.keySet());
    }
  }

  private boolean canBeATable(ViewDefinition view) {
    return databases.areOne() && !view.asTable().sources.isEmpty();
  }

  private static List<String> enums(Cluster cluster) {
    return cluster.tables().stream()
        .flatMap(table -> table.columns().stream())
        .filter(column -> column.type().kind() == Type.Kind.ENUM)
        .map(column -> column.type().name().replaceFirst(".*\\.", ""))
        .toList();
  }

  private void write(ViewDefinition view, List<String> enums) {
    String sql = view.plainSql(enums);
    ObjectNode json = draft.view(view.name()).orElseGet(() -> draft.addView(view.name()));
    json.put("sql", sql).put(Guesses.FIELD, digest(sql));
  }

  private void giveUp(ViewDefinition view, String fault) {
    draft.remove(view.name());
    if (canBeATable(view)) {
      draft.declare(view.asTable());
      notes.accept("view " + view.name() + " is read from the database, as a table: " + fault);
    } else {
      notes.accept("left out view " + view.name() + ": " + fault);
    }
  }

  private Optional<String> fault(ViewDefinition view, Cluster cluster) {
    if (view.doubt().isPresent()) {
      return view.doubt();
    }
    for (String read : view.reads()) {
      if (draft.find(read).isEmpty() && draft.view(read).isEmpty()) {
        return Optional.of("it reads " + read + ", which is not in the state");
      }
    }
    try {
      LogicalPlan plan = bind(view, cluster);
      if (view.isMySql()) {
        return MySqlMeaning.ofPlan(plan);
      }
      return haveOneShape(plan, view.asTable().columns)
          ? Optional.empty()
          : Optional.of("its columns would have other names or types here");
    } catch (ShardplanException e) {
      return Optional.of(String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
    }
  }

  private static LogicalPlan bind(ViewDefinition view, Cluster cluster) {
    return Sql.parse(view.plainSql(enums(cluster)), cluster);
  }

  /** A script does not say what columns a view has. */
  private static boolean haveOneShape(LogicalPlan plan, List<Declaration.Field> columns) {
    List<LogicalPlan.Output> outputs = plan.outputs();
    return columns.isEmpty()
        || (outputs.size() == columns.size()
            && IntStream.range(0, columns.size())
                .allMatch(
                    i ->
                        outputs.get(i).name().equalsIgnoreCase(columns.get(i).name())
                            && areAlike(outputs.get(i).column().type(), columns.get(i).type())));
  }

  private static boolean areAlike(Type one, Type other) {
    return one.kind() == other.kind()
        || (one.isText() && other.isText())
        || (isExact(one) && isExact(other));
  }

  private static boolean isExact(Type type) {
    return type.isNumber() && !type.isFloatingPoint();
  }

  /**
   * The parts of a materialized view add up to the whole only if no row of it rests on several
   * shards. Any other is computed anew, as a view, or else left out.
   *
   * @return whether one was left out
   */
  private boolean checkMaterialized(Scratch scratch) {
    boolean isAnyLeftOut = false;
    for (ViewDefinition view :
        keepIf(databases.materializedViews(), view -> draft.sourcesOf(view.name()).size() > 1)) {
      Cluster cluster = draft.toCluster();
      TableParts parts = new TableParts(cluster.table(view.name()).orElseThrow(), scratch);
      Optional<String> fault = fault(view, cluster);
      if (fault.isEmpty() && ViewParts.addUp(bind(view, cluster), parts)) {
        continue;
      }
      String doubt = "materialized view " + view.name() + " may rest on rows of several shards";
      if (!draft.isNew(view.name())) {
        notes.accept(
            doubt + ", but is read as the rows that they hold, since the state has it as a table");
      } else if (fault.isEmpty()) {
        draft.remove(view.name());
        write(view, enums(cluster));
        notes.accept(doubt + ", so it is computed anew, as a view");
      } else {
        draft.remove(view.name());
        notes.accept(doubt + ", and is left out since it cannot be computed anew: " + fault.get());
        isAnyLeftOut = true;
      }
    }
    return isAnyLeftOut;
  }
}
