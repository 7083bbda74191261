import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.*;
import org.apache.spark.shuffle.*;
import org.apache.spark.shuffle.sort.SortShuffleManager;

/** Like the manager of a remote shuffle service, it is no subclass of Spark's. */
public class CountingShuffleManager implements ShuffleManager {
  public static final AtomicInteger SHUFFLES = new AtomicInteger();

  private final SortShuffleManager stock;

  public CountingShuffleManager(SparkConf conf) {
    stock = new SortShuffleManager(conf);
  }

  /** A handle that only this manager can use. */
  private static class Handle extends ShuffleHandle {
    final ShuffleHandle inner;

    Handle(ShuffleHandle inner) {
      super(inner.shuffleId());
      this.inner = inner;
    }
  }

  @Override
  public <K, V, C> ShuffleHandle registerShuffle(int id, ShuffleDependency<K, V, C> dependency) {
    SHUFFLES.incrementAndGet();
    return new Handle(stock.registerShuffle(id, dependency));
  }

  @Override
  public <K, V> ShuffleWriter<K, V> getWriter(
      ShuffleHandle handle, long map, TaskContext task, ShuffleWriteMetricsReporter metrics) {
    return stock.getWriter(((Handle) handle).inner, map, task, metrics);
  }

  @Override
  public <K, C> ShuffleReader<K, C> getReader(ShuffleHandle handle, int firstMap, int endMap,
      int firstPartition, int endPartition, TaskContext task, ShuffleReadMetricsReporter metrics) {
    return stock.getReader(((Handle) handle).inner, firstMap, endMap, firstPartition, endPartition, task, metrics);
  }

  @Override
  public boolean unregisterShuffle(int id) {
    return stock.unregisterShuffle(id);
  }

  @Override
  public ShuffleBlockResolver shuffleBlockResolver() {
    return stock.shuffleBlockResolver();
  }

  @Override
  public void stop() {
    stock.stop();
  }
}
