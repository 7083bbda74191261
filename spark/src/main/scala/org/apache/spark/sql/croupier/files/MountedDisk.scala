package org.apache.spark.sql.croupier.files

import java.nio.channels.FileChannel
import java.nio.file.{Files, Path => LocalPath, StandardOpenOption}
import java.nio.file.attribute.PosixFilePermissions

import scala.util.Try

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.{FileAlreadyExistsException, FileSystem, Path}
import org.apache.hadoop.fs.permission.FsPermission

/** Files that need no Hadoop file system. Hadoop's local one sums every byte into a .crc file and, without
  * its native library, starts a chmod process for each file and directory.
  */
private[files] object MountedDisk {
  private val PlainFileSystems = Set(
    "org.apache.hadoop.fs.LocalFileSystem",
    "org.apache.hadoop.fs.RawLocalFileSystem",
    "org.apache.hadoop.hive.ql.io.ProxyLocalFileSystem"
  )

  /** False if the user has put a file system of their own behind file: paths. */
  def servesFileScheme(conf: Configuration): Boolean = isPlain(new Path("file:///").getFileSystem(conf))

  /** Also false for a name that the JVM's locale cannot spell, which Hadoop writes in its own way. */
  def holds(path: Path, conf: Configuration): Boolean =
    isPlain(path.getFileSystem(conf)) && Try(LocalPath.of(path.toUri.getPath)).isSuccess

  private def isPlain(fileSystem: FileSystem): Boolean =
    fileSystem.getUri.getScheme == "file" && PlainFileSystems(fileSystem.getClass.getName)

  /** A new file and its missing directories, with the permissions that Hadoop would give them. */
  def create(path: Path, conf: Configuration): FileChannel = {
    val file = LocalPath.of(path.toUri.getPath)
    val umask = FsPermission.getUMask(conf)
    def permit(created: LocalPath, permission: FsPermission): Unit = {
      val wanted = PosixFilePermissions.fromString(permission.applyUMask(umask).toString)
      // Setting them also clears the bit that hands a directory's group down.
      if (Files.getPosixFilePermissions(created) != wanted) Files.setPosixFilePermissions(created, wanted)
    }
    def createDirectory(directory: LocalPath): Unit = if (!Files.isDirectory(directory)) {
      createDirectory(directory.getParent)
      permit(Files.createDirectories(directory), FsPermission.getDirDefault)
    }

    createDirectory(file.getParent)
    try permit(Files.createFile(file), FsPermission.getFileDefault)
    catch {
      // Spark knows Hadoop's exception, and does not retry the task for it.
      case _: java.nio.file.FileAlreadyExistsException =>
        throw new FileAlreadyExistsException(s"File already exists: $path")
    }
    // The checksums of an earlier file of this name would make Hadoop refuse the new one.
    Files.deleteIfExists(file.resolveSibling(s".${file.getFileName}.crc"))
    FileChannel.open(file, StandardOpenOption.WRITE)
  }
}
