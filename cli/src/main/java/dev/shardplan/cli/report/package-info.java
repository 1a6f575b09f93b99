/** Plans as a self-contained HTML page, and as a graph for Graphviz. */
@NullMarked
package dev.shardplan.cli.report;

import org.jspecify.annotations.NullMarked;
