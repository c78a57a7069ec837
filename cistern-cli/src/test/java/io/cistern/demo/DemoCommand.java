package io.cistern.demo;

import java.io.IOException;
import java.io.OutputStream;

/** Stands in for the demo, to show what the command hands to a module. */
public final class DemoCommand {
  private DemoCommand() {}

  public static void main(String[] args) throws IOException {
    if (args[0].equals("wait")) {
      System.out.println("waiting");
      System.in.transferTo(OutputStream.nullOutputStream());
      return;
    }
    System.err.println(System.getProperty("cistern.home"));
    System.out.println(String.join("|", args));
    System.exit(7);
  }
}
