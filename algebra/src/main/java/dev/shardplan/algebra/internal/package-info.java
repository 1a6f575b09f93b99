/** Helpers that Shardplan's modules share. They are not part of the API. */
@NullMarked
package dev.shardplan.algebra.internal;

import org.jspecify.annotations.NullMarked;
