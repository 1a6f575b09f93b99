package dev.shardplan.sql.tree;

/** One key of an ORDER BY. */
public record SortItem(Expr key, boolean isDescending, boolean nullsFirst) {}
