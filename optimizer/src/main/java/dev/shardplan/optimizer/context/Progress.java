package dev.shardplan.optimizer.context;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.optimizer.physical.Alternatives;
import dev.shardplan.optimizer.search.Trace;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One call of the optimizer: whether it must stop, and what it has done so far. */
public final class Progress {
  private final BooleanSupplier isCancelled;
  private final @Nullable Alternatives alternatives;

  private final List<Trace.Variant> variants = new ArrayList<>();
  private final List<Trace.JoinSearch> searches = new ArrayList<>();
  private boolean hasStopped;
  private boolean isExact = true;

  /** The alternatives are null unless losing plans are wanted too. */
  public Progress(BooleanSupplier isCancelled, @Nullable Alternatives alternatives) {
    this.isCancelled = isCancelled;
    this.alternatives = alternatives;
  }

  /** Ask only before work that would then be left out, since a yes makes the plan inexact. */
  public boolean mustStop() {
    if (!hasStopped && isCancelled.getAsBoolean()) {
      hasStopped = true;
      isExact = false;
    }
    return hasStopped;
  }

  public boolean isExact() {
    return isExact;
  }

  public @Nullable Alternatives alternatives() {
    return alternatives;
  }

  public void add(Trace.Variant variant) {
    variants.add(variant);
  }

  public void add(Trace.JoinSearch search) {
    searches.add(search);
    isExact &= search.method() == Trace.Method.EXACT;
  }

  public Trace trace(Plan plan, Collection<String> rewrites) {
    return new Trace(
        plan,
        ImmutableList.copyOf(rewrites),
        ImmutableList.copyOf(variants),
        ImmutableList.copyOf(searches));
  }
}
