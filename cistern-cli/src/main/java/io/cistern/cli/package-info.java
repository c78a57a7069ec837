/** The {@code cistern} command. */
@NullMarked
package io.cistern.cli;

import org.jspecify.annotations.NullMarked;
