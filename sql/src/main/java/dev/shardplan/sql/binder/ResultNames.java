package dev.shardplan.sql.binder;

import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.sql.tree.Expr;
import dev.shardplan.sql.tree.Name;
import dev.shardplan.sql.tree.Query;
import dev.shardplan.sql.tree.Select;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Names without quotes are bound in lower case, but a result shows them as they were written. */
public final class ResultNames {
  private ResultNames() {}

  public static Relation asWrittenIn(Query query, Relation result) {
    if (query.body() instanceof Query.Combination combination) {
      return asWrittenIn(combination.first(), result);
    }
    if (query.body() instanceof Query.Nested nested) {
      return asWrittenIn(nested.query(), result);
    }
    Map<String, String> spellings = new HashMap<>();
    for (Select.Item item :
        query.body() instanceof Select select ? select.items() : List.<Select.Item>of()) {
      Name name =
          item.alias() == null && item.value() instanceof Expr.Reference column
              ? Name.last(column.path())
              : item.alias();
      if (name != null && !name.written().equals(name.text())) {
        spellings.put(name.text(), name.written());
      }
    }
    return spellings.isEmpty()
        ? result
        : result.respelt(name -> spellings.getOrDefault(name, name));
  }
}
