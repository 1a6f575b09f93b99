package dev.shardplan.cluster;

/**
 * What a machine is made of, and where it stands. Sizes are bytes, rates bytes a second, and times
 * seconds. Machines with equal hardware are priced together.
 */
public record Hardware(
    String zone,
    int cores,
    double ram,
    double diskRead,
    double diskWrite,
    double diskSeek,
    double network) {
  /** What stands in for each figure that a cluster state leaves out. */
  public static final Hardware DEFAULT =
      new Hardware("default", 4, 16.0 * (1L << 30), 500e6, 250e6, 200e-6, 1e9 / 8);

  public Hardware inZone(String other) {
    return new Hardware(other, cores, ram, diskRead, diskWrite, diskSeek, network);
  }

  public Hardware withCores(int count) {
    return new Hardware(zone, count, ram, diskRead, diskWrite, diskSeek, network);
  }

  public Hardware withRam(double bytes) {
    return new Hardware(zone, cores, bytes, diskRead, diskWrite, diskSeek, network);
  }

  public Hardware withDisk(double read, double write, double seek) {
    return new Hardware(zone, cores, ram, read, write, seek, network);
  }

  public Hardware withNetwork(double rate) {
    return new Hardware(zone, cores, ram, diskRead, diskWrite, diskSeek, rate);
  }
}
