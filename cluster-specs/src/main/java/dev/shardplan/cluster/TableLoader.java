package dev.shardplan.cluster;

import java.util.Collection;
import java.util.Optional;

/** A catalog of your own, which a cluster asks for each table when that is first needed. */
public interface TableLoader {
  /**
   * Describes a table. Once this has given one, the cluster and its changed copies keep it. Several
   * threads may call it at once, for different names.
   *
   * @param name as a query or a foreign key has it, in lower case and without {@code public.}. The
   *     table must have that name, perhaps under a schema.
   */
  Optional<TableBuilder> load(String name);

  /** All tables. It is asked only for what lists them, and to answer a misspelt name. */
  Collection<String> names();
}
