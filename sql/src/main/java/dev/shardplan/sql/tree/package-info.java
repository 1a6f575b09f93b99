/** Internal. The syntax tree of a query: what was written, before any name is looked up. */
@NullMarked
package dev.shardplan.sql.tree;

import org.jspecify.annotations.NullMarked;
