package dev.shardplan.embedded;

/**
 * What a write did.
 *
 * @param rows those that it inserted, updated or deleted, each once however many copies it has
 */
public record WriteResult(String table, long rows, Profile profile) {}
