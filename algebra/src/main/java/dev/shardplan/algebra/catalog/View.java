package dev.shardplan.algebra.catalog;

/** A named query, in SQL. */
public record View(String name, String sql) {}
