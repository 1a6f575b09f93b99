package dev.shardplan.embedded;

import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import java.util.ServiceLoader;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An engine that the command line can run plans on, and that lives until it is closed. */
public interface RunningEngine extends AutoCloseable {
  /** Starts an engine. {@link ServiceLoader} finds it, so no other program needs its classes. */
  interface Starter {
    /** The engine's name, which is also that of its profile. */
    String name();

    /**
     * Gives the engine once it can run plans.
     *
     * @param address where the engine is; null for one in this process
     */
    RunningEngine start(@Nullable String address);
  }

  Function<Plan, QueryResult> executorFor(Cluster cluster);

  /** How many machines of one core it takes to keep the engine busy. */
  int tasksAtOnce();

  @Override
  void close();
}
