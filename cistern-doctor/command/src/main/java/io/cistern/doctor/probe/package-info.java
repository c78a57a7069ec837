/**
 * What runs in a JVM on the user's class path. It may use the JDK, Hadoop from 3.3.4 up and the
 * client jar, and no other library. The public types use only the JDK, as the command shares them.
 */
@NullMarked
package io.cistern.doctor.probe;

import org.jspecify.annotations.NullMarked;
