/**
 * Which files a {@code file} source stands for, and what their folders' names say of their rows. No
 * file is opened here, so every engine's reader starts from the same list. Start at {@link
 * dev.shardplan.cluster.files.FileSource}.
 */
@NullMarked
package dev.shardplan.cluster.files;

import org.jspecify.annotations.NullMarked;
