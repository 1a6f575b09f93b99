package dev.shardplan.catalyst.translation;

import org.apache.spark.sql.catalyst.plans.logical.HintInfo;

/**
 * Stands on an input of a join for which the user has a hint, which goes to whichever join then
 * reads that input.
 */
record HintedInput(HintInfo hint) {}
