/** Drop-in Hadoop file systems. Their class names are public; they add no methods of their own. */
@NullMarked
package io.cistern.hadoop;

import org.jspecify.annotations.NullMarked;
