/**
 * {@code cistern doctor}. It finds the user's jars and settings, and has a probe examine them in a
 * JVM that holds nothing else. No class of Hadoop's is loaded here.
 */
@NullMarked
package io.cistern.doctor;

import org.jspecify.annotations.NullMarked;
