/**
 * Internal. The rules that always pay, one to a file. They read the schema, and no statistics or
 * placement. {@link dev.shardplan.optimizer.normalize.Normalizer} lists them in order.
 */
@NullMarked
package dev.shardplan.optimizer.normalize;

import org.jspecify.annotations.NullMarked;
