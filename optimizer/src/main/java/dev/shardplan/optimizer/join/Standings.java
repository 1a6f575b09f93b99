package dev.shardplan.optimizer.join;

/** Takes the plans that are found for one set of members. */
interface Standings {
  /** What a plan that leaves its rows in the place must cost less than, to be of interest. */
  double toBeat(Place place);

  /** Takes such a plan, and gives the choice in which to record how it is made. */
  Choice improve(Place place, double cost);
}
