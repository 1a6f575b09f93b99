/**
 * Internal. SQL text to its syntax tree, by the grammar in {@code src/main/antlr4}. Start at {@link
 * dev.shardplan.sql.parser.Script}.
 */
@NullMarked
package dev.shardplan.sql.parser;

import org.jspecify.annotations.NullMarked;
