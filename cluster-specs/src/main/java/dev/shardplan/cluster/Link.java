package dev.shardplan.cluster;

/**
 * The line between two zones, which all their machines share. Each direction has the whole
 * bandwidth.
 *
 * @param bandwidth in bytes a second
 * @param latency in seconds
 */
public record Link(String zone, String otherZone, double bandwidth, double latency) {
  public boolean joins(String one, String other) {
    return (zone.equals(one) && otherZone.equals(other))
        || (zone.equals(other) && otherZone.equals(one));
  }
}
