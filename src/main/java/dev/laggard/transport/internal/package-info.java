/**
 * What the clients of outside services have in common. Nothing here is promised to other programs.
 */
package dev.laggard.transport.internal;
