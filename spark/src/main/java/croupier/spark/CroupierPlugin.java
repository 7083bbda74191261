package croupier.spark;

import java.util.Collections;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.api.plugin.SparkPlugin;
import org.slf4j.LoggerFactory;

/**
 * The class to name in spark.plugins. It is plain Java 8 and reaches the rest by name, so that any
 * version of Spark can load it and then run as stock.
 */
public final class CroupierPlugin implements SparkPlugin {
  private static final String SUPPORTED_SPARK = "4.1.";
  private static final String IMPLEMENTATION = "org.apache.spark.sql.croupier.";
  private static final String ACTIVE = "active";

  @Override
  public DriverPlugin driverPlugin() {
    return new DriverPlugin() {
      private DriverPlugin driver = new DriverPlugin() {};

      @Override
      public Map<String, String> init(SparkContext spark, PluginContext context) {
        try {
          if (!spark.version().startsWith(SUPPORTED_SPARK)) {
            throw new UnsupportedOperationException(
                "it needs Spark " + SUPPORTED_SPARK + "x, and this is " + spark.version());
          }
          DriverPlugin started = create("CroupierDriver", DriverPlugin.class);
          started.init(spark, context);
          driver = started;
          return Collections.singletonMap(ACTIVE, "true");
        } catch (UnsupportedOperationException | LinkageError problem) {
          LoggerFactory.getLogger(CroupierPlugin.class)
              .warn("Croupier is off, and Spark runs as stock: {}", problem.getMessage());
          return Collections.emptyMap();
        }
      }

      @Override
      public Object receive(Object message) throws Exception {
        return driver.receive(message);
      }
    };
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return new ExecutorPlugin() {
      @Override
      public void init(PluginContext context, Map<String, String> fromDriver) {
        if (fromDriver.containsKey(ACTIVE)) {
          create("CroupierExecutor", ExecutorPlugin.class).init(context, fromDriver);
        }
      }
    };
  }

  private static <T> T create(String name, Class<T> type) {
    try {
      return type.cast(Class.forName(IMPLEMENTATION + name).getConstructor().newInstance());
    } catch (ReflectiveOperationException problem) {
      throw new LinkageError("the jar is incomplete: " + problem, problem);
    }
  }
}
