/** What Track offers the judge and the agent: a process's timings, and its summaries. Nothing here is promised to users. */
package dev.laggard.track.internal;
