/**
 * A Kafka broker inside this process, for the live demo and the tests.
 */
package dev.laggard.transport.kafka;
