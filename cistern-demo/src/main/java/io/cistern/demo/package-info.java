/**
 * The demo: TPC-DS queries on Spark over a modelled S3 link, with no cache, cold and warm.
 *
 * <p>{@link io.cistern.demo.DemoCommand} runs it. {@link io.cistern.demo.QueryApplication} is the
 * only code that runs inside Spark, and it knows nothing of Cistern.
 */
@NullMarked
package io.cistern.demo;

import org.jspecify.annotations.NullMarked;
