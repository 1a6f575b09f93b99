package dev.shardplan.cluster.adapter;

import java.util.ServiceLoader;

/**
 * Makes the tables of one type of {@code source}. A cluster state can name only a factory that
 * {@link ServiceLoader} finds or that is given in {@link Adapters}.
 */
public interface TableFactory {
  /** The {@code type} that a source gives, in any letter case. */
  String type();

  /**
   * Checks a source's fields, and gives a {@link ScannableTable}, a {@link FilterableTable} or a
   * {@link TranslatableTable}. It is called when the cluster state is loaded, so it must open
   * nothing and need no password: that waits for a scan.
   */
  ScannableTable create(SourceDefinition source);
}
