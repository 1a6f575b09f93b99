package dev.shardplan.cluster;

/**
 * One machine.
 *
 * @param index its position among the cluster's machines
 */
public record Machine(int index, String name, Hardware hardware) {}
