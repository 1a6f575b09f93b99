/** What the plan builder needs to know of tables, views and functions. */
@NullMarked
package dev.shardplan.algebra.catalog;

import org.jspecify.annotations.NullMarked;
