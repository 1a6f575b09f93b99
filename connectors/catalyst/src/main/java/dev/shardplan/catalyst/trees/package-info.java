/** What Java needs to read and make Catalyst's trees, alike on each release of Spark. */
@NullMarked
package dev.shardplan.catalyst.trees;

import org.jspecify.annotations.NullMarked;
