package dev.shardplan.algebra.physical;

/**
 * What an operator or a plan is expected to give and to cost. Times are those of the slowest
 * machine.
 *
 * @param rows the rows that come out, a replicated row counted once
 * @param bytes their size
 * @param networkBytes the bytes that pass from one machine to another
 * @param peakMemoryBytes the most that any one machine holds at a time
 */
public record Estimate(
    double rows,
    double bytes,
    double cpuSeconds,
    double diskSeconds,
    double networkSeconds,
    double networkBytes,
    double peakMemoryBytes) {
  public double seconds() {
    return cpuSeconds + diskSeconds + networkSeconds;
  }
}
