package org.apache.spark.sql.croupier.bridge

import java.nio.ByteBuffer
import javax.crypto.{Cipher, KeyGenerator}
import javax.crypto.spec.IvParameterSpec

import org.apache.spark.SparkConf
import org.apache.spark.internal.config.IO_ENCRYPTION_KEY_SIZE_BITS

/** AES in counter mode, which lets the engine read any part of a spill file. The key dies with the task. */
private final class SpillCipher(conf: SparkConf) {
  private val BlockBytes = 16
  private val cipher = Cipher.getInstance("AES/CTR/NoPadding")
  private val key = {
    val generator = KeyGenerator.getInstance("AES")
    generator.init(conf.get(IO_ENCRYPTION_KEY_SIZE_BITS))
    generator.generateKey()
  }

  def crypt(file: Long, offset: Long, bytes: ByteBuffer): Unit = {
    val counter = ByteBuffer.allocate(BlockBytes).putLong(file).putLong(offset / BlockBytes).array()
    cipher.init(Cipher.ENCRYPT_MODE, key, new IvParameterSpec(counter))
    cipher.update(new Array[Byte]((offset % BlockBytes).toInt))
    cipher.doFinal(bytes.duplicate(), bytes)
  }
}
