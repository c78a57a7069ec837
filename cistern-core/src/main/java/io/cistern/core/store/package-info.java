/** Segments on local disks. It never sees an origin. Internal: no promise of compatibility. */
@NullMarked
package io.cistern.core.store;

import org.jspecify.annotations.NullMarked;
