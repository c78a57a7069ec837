/**
 * Misses: what to fetch, who fetches it, and in what memory. Internal: no promise of compatibility.
 */
@NullMarked
package io.cistern.core.fill;

import org.jspecify.annotations.NullMarked;
