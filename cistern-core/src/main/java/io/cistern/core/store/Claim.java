package io.cistern.core.store;

/** Tells other processes that this one is doing a piece of work. Close it once. */
@FunctionalInterface
public interface Claim extends AutoCloseable {
  /** Leave to go ahead, with nobody told. */
  Claim NONE = () -> {};

  @Override
  void close();
}
