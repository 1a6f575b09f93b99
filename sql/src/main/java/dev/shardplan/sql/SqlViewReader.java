package dev.shardplan.sql;

import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.ViewReader;
import java.util.ServiceLoader;

/** Lets the plan builder expand views. It finds this class through {@link ServiceLoader}. */
public final class SqlViewReader implements ViewReader {
  public SqlViewReader() {}

  @Override
  public Relation read(String sql, PlanBuilder builder) {
    return Sql.view(sql, builder);
  }
}
