package dev.shardplan.cost;

/**
 * What joins and sends cost at least under a {@link CostModel}. The search skips the plans that
 * this shows to be too dear, so a floor above a real price loses plans.
 *
 * @param joinInput the seconds of one core for each row that enters a hash or merge join
 * @param joinOutput the same for each row that leaves it
 * @param send the seconds of any send
 * @param peer those that it takes more for each of its {@link Route#peers}
 */
public record PriceFloor(double joinInput, double joinOutput, double send, double peer) {
  /** True of any model. */
  public static final PriceFloor NONE = new PriceFloor(0, 0, 0, 0);

  /** The seconds of one core for a hash or merge join. */
  public double joinWork(double inputRows, double outputRows) {
    return inputRows * joinInput + outputRows * joinOutput;
  }
}
