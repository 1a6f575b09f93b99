/**
 * Writes cluster states from files, databases and CREATE TABLE statements. Start at {@link
 * dev.shardplan.jdbc.analyze.Analyzer}.
 */
@NullMarked
package dev.shardplan.jdbc.analyze;

import org.jspecify.annotations.NullMarked;
