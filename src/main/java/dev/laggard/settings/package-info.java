/** Keys with their defaults and checks, overrides by workload, and the exception for what a user can fix. */
package dev.laggard.settings;
