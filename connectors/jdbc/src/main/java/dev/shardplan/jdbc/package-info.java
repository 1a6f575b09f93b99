/**
 * Files and SQL databases as tables: the {@code file} and {@code jdbc} sources of a cluster state.
 */
@NullMarked
package dev.shardplan.jdbc;

import org.jspecify.annotations.NullMarked;
