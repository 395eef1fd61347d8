/**
 * The {@code laggard} command, with one class for each subcommand. A fault that the user can fix is a
 * {@link dev.laggard.settings.UserException}: its message is printed, and the exit status is 2.
 */
package dev.laggard.cli;
