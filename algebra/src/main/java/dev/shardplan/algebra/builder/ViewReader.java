package dev.shardplan.algebra.builder;

/**
 * Reads a view's SQL. The {@code sql} module registers one through {@link java.util.ServiceLoader}.
 */
public interface ViewReader {
  Relation read(String sql, PlanBuilder builder);
}
