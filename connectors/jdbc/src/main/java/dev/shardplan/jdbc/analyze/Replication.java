package dev.shardplan.jdbc.analyze;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.cluster.Placement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Finds whether the databases that hold a table have parts of it, or copies. */
final class Replication {
  private final StateDraft draft;
  private final BrokenPromises broken;
  private final Consumer<String> notes;
  private final List<String> replicated = new ArrayList<>();

  private Replication(StateDraft draft, BrokenPromises broken, Consumer<String> notes) {
    this.draft = draft;
    this.broken = broken;
    this.notes = notes;
  }

  static void settle(
      List<TableParts> tables, StateDraft draft, BrokenPromises broken, Consumer<String> notes) {
    Replication replication = new Replication(draft, broken, notes);
    for (TableParts parts : tables) {
      Placement.Kind kind = parts.table.placement().kind();
      if (parts.areAll("jdbc") && kind == Placement.Kind.REPLICATED) {
        replication.checkCopies(parts);
      } else if (parts.areAll("jdbc") && parts.sources.size() > 1) {
        replication.checkShards(parts);
      }
    }
    if (!replication.replicated.isEmpty()) {
      notes.accept(
          "the same in every shard, and so replicated: "
              + String.join(", ", replication.replicated));
    }
  }

  private void checkCopies(TableParts parts) {
    List<ObjectNode> copies = Placements.copiesOf(parts.json().get(0));
    RowComparison rows = copies.size() == 1 ? RowComparison.SAME : RowComparison.of(parts, copies);
    if (rows == RowComparison.SAME || rows == RowComparison.ALL_EMPTY) {
      return;
    }
    ObjectNode table = draft.table(parts.table.name());
    if (Guesses.stands(table.get("placement"))) {
      Placements.divide(table, copies, parts.table.placement().shards().get(0).copies());
      notes.accept(
          "table "
              + parts.table
              + " is no longer replicated, since its copies differ"
              + consequence(copies.size()));
    } else {
      broken.copies(
          parts.table.name(),
          "it is replicated, but its list of copies names a database with other rows, so only the first is read");
    }
  }

  private void checkShards(TableParts parts) {
    ObjectNode table = draft.table(parts.table.name());
    JsonNode placement = table.get("placement");
    if (!Placements.isRandom(placement)) {
      return;
    }
    RowComparison rows = RowComparison.of(parts, parts.json());
    boolean isOurs =
        draft.placements.isGuessed(placement)
            && parts.json().stream().noneMatch(json -> json.has("copies"));
    if (rows == RowComparison.SAME && isOurs) {
      draft.placements.replicate(table, parts);
      replicated.add(parts.table.name());
    } else if (rows == RowComparison.SAME || rows == RowComparison.NEARLY_SAME) {
      if (rows == RowComparison.SAME) {
        ((ObjectNode) placement).put(Guesses.FIELD, "replicated");
      }
      notes.accept(
          "table "
              + parts.table
              + (rows == RowComparison.SAME
                  ? " is the same in every shard, but its placement lists them as parts"
                  : " is nearly the same in every shard, but not quite")
              + consequence(parts.sources.size()));
    }
  }

  private static String consequence(int shards) {
    return ". It is read as the rows of all shards together, so a row that is in each counts "
        + shards
        + " times. If they are meant as copies, make them agree and analyze again, or give the"
        + " table one source and the placement {\"type\": \"replicated\"}";
  }
}
