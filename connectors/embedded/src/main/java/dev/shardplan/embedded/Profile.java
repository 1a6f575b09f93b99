package dev.shardplan.embedded;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.physical.Estimate;
import dev.shardplan.algebra.physical.PhysicalNode;
import java.util.IdentityHashMap;
import java.util.Optional;

/** What was counted while a plan ran. Bytes are counted by the cost model's rule. */
public final class Profile {
  /**
   * What one operator gave, in the terms of its {@link Estimate}.
   *
   * @param rows over all machines, a replicated row counted once
   * @param networkBytes what it passed to other machines
   */
  public record Counts(long rows, long bytes, long networkBytes) {}

  /** What one machine sent to another. */
  public record Traffic(String from, String to, long rows, long bytes) {}

  private final double seconds;
  private final long networkBytes;
  private final IdentityHashMap<PhysicalNode, Counts> operators;
  private final ImmutableList<Traffic> links;

  Profile(
      double seconds,
      IdentityHashMap<PhysicalNode, Counts> operators,
      ImmutableList<Traffic> links) {
    this(seconds, links.stream().mapToLong(Traffic::bytes).sum(), operators, links);
  }

  private Profile(
      double seconds,
      long networkBytes,
      IdentityHashMap<PhysicalNode, Counts> operators,
      ImmutableList<Traffic> links) {
    this.seconds = seconds;
    this.networkBytes = networkBytes;
    this.operators = operators;
    this.links = links;
  }

  /** The profile from an engine that counts nothing by operator or link. */
  public static Profile ofTotals(double seconds, long networkBytes) {
    return new Profile(seconds, networkBytes, new IdentityHashMap<>(), ImmutableList.of());
  }

  /** The time that this one process took, which is not what the cluster would take. */
  public double seconds() {
    return seconds;
  }

  /** Empty for an operator that ran inside a source, or that a limit left unstarted. */
  public Optional<Counts> of(PhysicalNode node) {
    return Optional.ofNullable(operators.get(node));
  }

  /** Each pair of machines between which rows passed, in the cluster's order of machines. */
  public ImmutableList<Traffic> links() {
    return links;
  }

  public long networkBytes() {
    return networkBytes;
  }
}
