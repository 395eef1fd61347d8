/** Says what the detector cannot see, and what would show it. */
package dev.laggard.judge.internal.health;
