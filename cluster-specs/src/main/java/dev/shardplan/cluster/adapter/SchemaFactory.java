package dev.shardplan.cluster.adapter;

import dev.shardplan.algebra.json.JsonInput;
import java.nio.file.Path;
import java.util.ServiceLoader;

/**
 * Makes the schemas of one {@code type} in a cluster state's {@code schemas}. A cluster state can
 * name only a factory that {@link ServiceLoader} finds or that is given in {@link Adapters}.
 */
public interface SchemaFactory {
  /** The {@code type} that a schema gives, in any letter case. */
  String type();

  /**
   * Called once, when the cluster state is loaded.
   *
   * @param json the whole entry, with its {@code name} and {@code type}
   * @param directory what paths are relative to
   */
  Schema create(JsonInput json, Path directory);
}
