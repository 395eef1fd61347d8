/**
 * The node agent. It follows the files that CoMMA and the tap write, ships their new lines at least once, says which
 * processes live, and frees the disk space of what it has shipped. Start reading at {@code Agent}.
 */
package dev.laggard.agent;
