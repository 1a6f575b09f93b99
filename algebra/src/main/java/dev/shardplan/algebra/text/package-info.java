/** Plans as people read them. Start at {@link dev.shardplan.algebra.text.PlanText}. */
@NullMarked
package dev.shardplan.algebra.text;

import org.jspecify.annotations.NullMarked;
