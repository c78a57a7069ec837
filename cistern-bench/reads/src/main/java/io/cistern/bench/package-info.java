/**
 * The benchmarks of {@code cistern bench}. Each figure is a ratio between subjects that take turns
 * in one run, so that it holds on other machines too.
 */
@NullMarked
package io.cistern.bench;

import org.jspecify.annotations.NullMarked;
