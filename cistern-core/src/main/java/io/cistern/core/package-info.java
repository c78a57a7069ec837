/** The cache engine. {@link io.cistern.core.Cache} is the way in. */
@NullMarked
package io.cistern.core;

import org.jspecify.annotations.NullMarked;
