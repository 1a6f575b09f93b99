/** The JSON query language. */
@NullMarked
package dev.shardplan.query.json;

import org.jspecify.annotations.NullMarked;
