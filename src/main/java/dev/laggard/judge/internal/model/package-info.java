/**
 * The facts stored about a workload, and the questions that several rules ask of them. Nothing here decides a finding.
 *
 * <p>Fields that are not transient are the savepoint's format: see {@code job.state} before renaming one. Times are
 * epoch microseconds of arrival time, unless a name ends in {@code Ts}, which means the node's own clock; 0 is never.
 */
package dev.laggard.judge.internal.model;
