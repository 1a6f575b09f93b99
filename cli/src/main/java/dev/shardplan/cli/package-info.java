/** The {@code shardplan} command and its reports. */
@NullMarked
package dev.shardplan.cli;

import org.jspecify.annotations.NullMarked;
