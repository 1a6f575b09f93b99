package dev.shardplan.jdbc.analyze;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.type.Type;

/**
 * Tells what an analysis found from what the user wrote. A column or a placement repeats the type
 * that was found under "guessed", and follows the data until the user makes the two differ.
 */
final class Guesses {
  static final String FIELD = "guessed";

  private Guesses() {}

  static boolean stands(JsonNode owner) {
    return owner.has(FIELD) && owner.get(FIELD).equals(owner.get("type"));
  }

  static ObjectNode put(ObjectNode owner, String type) {
    return owner.put("type", type).put(FIELD, type);
  }

  /** Gives a column the type that a source has for it, unless it has one of the user's. */
  static void follow(ObjectNode table, ObjectNode column, Type found, Declaration.Origin origin) {
    if (!column.has("type")) {
      retype(column, found, origin);
      return;
    }
    Type written = Type.parse(column.get("type").asText());
    boolean isOutdated = !column.has(FIELD) && wasReadAs(found, written, origin);
    // Only an analysis counts values, so a column without that count was written by hand.
    if (stands(column)
        || (isOutdated
            && (written.kind() == Type.Kind.OPAQUE
                || (table.has("rows") && wasAnalyzed(table, column))))) {
      if (!found.equals(written)) {
        column.remove(ColumnProfile.FIELDS);
        table.remove("sample");
      }
      retype(column, found, origin);
    } else if (isOutdated) {
      column.put(FIELD, found.toString());
    }
  }

  private static boolean wasAnalyzed(ObjectNode table, ObjectNode column) {
    return table.get("rows").asDouble() == 0
        || (column.has("distinct") && column.has("nullFraction"));
  }

  private static void retype(ObjectNode column, Type found, Declaration.Origin origin) {
    put(column, found.toString());
    if (origin == Declaration.Origin.SCRIPT) {
      column.remove(FIELD);
    }
  }

  /** Whether the written type is what stood in for the found one before there was such a type. */
  private static boolean wasReadAs(Type found, Type written, Declaration.Origin origin) {
    if (written.kind() == Type.Kind.OPAQUE) {
      // A file without types of its own says no more than that its cells are text or numbers.
      return !found.equals(written)
          && !(origin == Declaration.Origin.FILES && WorkingCopy.isBasic(found));
    }
    return origin != Declaration.Origin.SCRIPT
        && ((written.equals(Type.DOUBLE) && found.equals(Type.REAL))
            || (written.equals(Type.TIMESTAMP)
                && (found.kind() == Type.Kind.TIMESTAMPTZ || found.kind() == Type.Kind.OPAQUE)));
  }
}
