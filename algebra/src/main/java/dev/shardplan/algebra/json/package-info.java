/**
 * Logical and physical plans as JSON and back, and the reading of any JSON that users write. Start
 * at {@link dev.shardplan.algebra.json.AlgebraJson} or {@link dev.shardplan.algebra.json.PlanJson}.
 */
@NullMarked
package dev.shardplan.algebra.json;

import org.jspecify.annotations.NullMarked;
