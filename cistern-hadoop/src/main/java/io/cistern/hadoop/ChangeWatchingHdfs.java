package io.cistern.hadoop;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.EnumSet;
import java.util.List;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Options.ChecksumOpt;
import org.apache.hadoop.fs.Options.Rename;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.AclEntry;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.client.HdfsDataOutputStream;
import org.apache.hadoop.util.Progressable;

/**
 * HDFS, with the remembered version dropped by each call that changes a file or the right to read
 * it. The end of a write need not be seen: a file that is open for writing is never remembered.
 */
abstract class ChangeWatchingHdfs extends DistributedFileSystem {
  final CachedReads reads = new CachedReads(this);

  @Override
  public HdfsDataOutputStream create(
      Path file,
      FsPermission permission,
      boolean overwrite,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress,
      InetSocketAddress[] favoredNodes)
      throws IOException {
    try {
      return super.create(
          file, permission, overwrite, bufferSize, replication, blockSize, progress, favoredNodes);
    } finally {
      reads.changed(file);
    }
  }

  @Override
  public FSDataOutputStream create(
      Path file,
      FsPermission permission,
      EnumSet<CreateFlag> flags,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress,
      ChecksumOpt checksum)
      throws IOException {
    try {
      return super.create(
          file, permission, flags, bufferSize, replication, blockSize, progress, checksum);
    } finally {
      reads.changed(file);
    }
  }

  @Override
  public FSDataOutputStream createNonRecursive(
      Path file,
      FsPermission permission,
      EnumSet<CreateFlag> flags,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress)
      throws IOException {
    try {
      return super.createNonRecursive(
          file, permission, flags, bufferSize, replication, blockSize, progress);
    } finally {
      reads.changed(file);
    }
  }

  @Override
  public FSDataOutputStream append(
      Path file, EnumSet<CreateFlag> flags, int bufferSize, Progressable progress)
      throws IOException {
    try {
      return super.append(file, flags, bufferSize, progress);
    } finally {
      reads.changed(file);
    }
  }

  @Override
  public FSDataOutputStream append(
      Path file,
      EnumSet<CreateFlag> flags,
      int bufferSize,
      Progressable progress,
      InetSocketAddress[] favoredNodes)
      throws IOException {
    try {
      return super.append(file, flags, bufferSize, progress, favoredNodes);
    } finally {
      reads.changed(file);
    }
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    try {
      return super.rename(from, to);
    } finally {
      reads.changed(from, to);
    }
  }

  @Override
  public void rename(Path from, Path to, Rename... options) throws IOException {
    try {
      super.rename(from, to, options);
    } finally {
      reads.changed(from, to);
    }
  }

  @Override
  public boolean truncate(Path file, long length) throws IOException {
    try {
      return super.truncate(file, length);
    } finally {
      reads.changed(file);
    }
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    try {
      return super.delete(path, recursive);
    } finally {
      reads.changed(path);
    }
  }

  @Override
  public void setPermission(Path path, FsPermission permission) throws IOException {
    try {
      super.setPermission(path, permission);
    } finally {
      reads.changed(path);
    }
  }

  @Override
  public void setOwner(Path path, String user, String group) throws IOException {
    try {
      super.setOwner(path, user, group);
    } finally {
      reads.changed(path);
    }
  }

  @Override
  public void setAcl(Path path, List<AclEntry> entries) throws IOException {
    try {
      super.setAcl(path, entries);
    } finally {
      reads.changed(path);
    }
  }

  @Override
  public void modifyAclEntries(Path path, List<AclEntry> entries) throws IOException {
    try {
      super.modifyAclEntries(path, entries);
    } finally {
      reads.changed(path);
    }
  }

  @Override
  public void removeAclEntries(Path path, List<AclEntry> entries) throws IOException {
    try {
      super.removeAclEntries(path, entries);
    } finally {
      reads.changed(path);
    }
  }

  @Override
  public void removeAcl(Path path) throws IOException {
    try {
      super.removeAcl(path);
    } finally {
      reads.changed(path);
    }
  }

  @Override
  public void renameSnapshot(Path folder, String from, String to) throws IOException {
    try {
      super.renameSnapshot(folder, from, to);
    } finally {
      reads.changed(folder);
    }
  }

  @Override
  public void deleteSnapshot(Path folder, String name) throws IOException {
    try {
      super.deleteSnapshot(folder, name);
    } finally {
      reads.changed(folder);
    }
  }

  @Override
  public void concat(Path file, Path[] parts) throws IOException {
    try {
      super.concat(file, parts);
    } finally {
      reads.changed(file);
      reads.changed(parts);
    }
  }

  @Override
  public HdfsDataOutputStreamBuilder createFile(Path file) {
    reads.writing(file);
    return super.createFile(file);
  }

  @Override
  public HdfsDataOutputStreamBuilder appendFile(Path file) {
    reads.writing(file);
    return super.appendFile(file);
  }
}
