/**
 * Writes cluster states from files, databases and SQL scripts, such as dumps. Start at {@link
 * dev.shardplan.jdbc.analyze.Analyzer}.
 */
@NullMarked
package dev.shardplan.jdbc.analyze;

import org.jspecify.annotations.NullMarked;
