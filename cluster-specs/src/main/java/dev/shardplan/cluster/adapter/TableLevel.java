package dev.shardplan.cluster.adapter;

/** How much work a table's source can take over, from the least to the most. */
public enum TableLevel {
  SCANNABLE,
  FILTERABLE,
  TRANSLATABLE;

  public static TableLevel of(ScannableTable table) {
    return table instanceof TranslatableTable
        ? TRANSLATABLE
        : table instanceof FilterableTable ? FILTERABLE : SCANNABLE;
  }
}
