// The native methods of bridge/Native.scala. Text crosses as UTF-8 bytes, and batches by the Arrow C Data
// Interface. No C++ exception reaches the JVM, and no Java exception is pending while the engine runs.
#include <arrow/array/util.h>
#include <arrow/c/bridge.h>
#include <arrow/c/helpers.h>
#include <jni.h>

#include <memory>
#include <string>

#include "columns/gather.h"
#include "fragment/errors.h"
#include "fragment/fragment.h"
#include "fragment/questions.h"

namespace croupier {
namespace {

std::string TextOf(JNIEnv* env, jbyteArray bytes) {
  std::string text(env->GetArrayLength(bytes), '\0');
  env->GetByteArrayRegion(bytes, 0, static_cast<jsize>(text.size()), reinterpret_cast<jbyte*>(text.data()));
  return text;
}

jbyteArray BytesOf(JNIEnv* env, std::string_view text) {
  const auto size = static_cast<jsize>(text.size());
  jbyteArray bytes = env->NewByteArray(size);
  if (bytes != nullptr) env->SetByteArrayRegion(bytes, 0, size, reinterpret_cast<const jbyte*>(text.data()));
  return bytes;
}

jmethodID MethodOf(JNIEnv* env, jobject object, const char* name, const char* signature) {
  return env->GetMethodID(env->GetObjectClass(object), name, signature);
}

// Calls back into a NativeTask, which is valid only during one native call.
class JavaScheduler final : public Scheduler {
 public:
  JavaScheduler(JNIEnv* env, jobject task, bool encrypts)
      : env_(env),
        task_(task),
        encrypts_(encrypts),
        is_killed_(MethodOf(env, task, "isKilled", "()Z")),
        reserve_(MethodOf(env, task, "reserve", "(J)J")),
        crypt_(MethodOf(env, task, "crypt", "(JJLjava/nio/ByteBuffer;)V")),
        call_(MethodOf(env, task, "call", "(J[BLjava/nio/ByteBuffer;)[B")) {}

  void Enter(JNIEnv* env, jobject task) {
    env_ = env;
    task_ = task;
  }

  // Takes the first exception that a callback threw, if any.
  jthrowable TakeFailure() {
    if (failure_ == nullptr) return nullptr;
    auto* failure = static_cast<jthrowable>(env_->NewLocalRef(failure_));
    env_->DeleteGlobalRef(std::exchange(failure_, nullptr));
    return failure;
  }

  bool encrypts_spills() const override { return encrypts_; }

  Status CheckCancelled() override {
    bool killed = false;
    ARROW_RETURN_NOT_OK(CallJava([&] { killed = env_->CallBooleanMethod(task_, is_killed_) == JNI_TRUE; }));
    return killed ? Status::Cancelled("cancelled") : Status::OK();
  }

  Status Crypt(int64_t file, int64_t offset, std::span<uint8_t> bytes) override {
    return CallJava([&] {
      if (jobject buffer = BufferOf(bytes)) env_->CallVoidMethod(task_, crypt_, file, offset, buffer);
    });
  }

  Result<int64_t> ReserveMemory(int64_t bytes) override {
    ARROW_RETURN_NOT_OK(CallJava([&] { bytes = env_->CallLongMethod(task_, reserve_, bytes); }));
    return bytes;
  }

  Result<std::string> Call(int64_t id, std::string_view request, std::span<uint8_t> bytes) override {
    std::string answer;
    ARROW_RETURN_NOT_OK(CallJava([&] {
      jobject buffer = BufferOf(bytes);
      jbyteArray text = buffer != nullptr ? BytesOf(env_, request) : nullptr;
      if (text == nullptr) return;
      jobject reply = env_->CallObjectMethod(task_, call_, id, text, buffer);
      if (env_->ExceptionCheck() == JNI_FALSE) answer = TextOf(env_, static_cast<jbyteArray>(reply));
    }));
    return answer;
  }

 private:
  jobject BufferOf(std::span<uint8_t> bytes) const {
    static uint8_t nothing = 0;
    return env_->NewDirectByteBuffer(bytes.empty() ? &nothing : bytes.data(), std::ssize(bytes));
  }

  // One native call can make millions of callbacks, so each drops its references.
  template <typename Callback>
  Status CallJava(const Callback& callback) {
    constexpr int kReferences = 8;
    if (failure_ == nullptr && env_->PushLocalFrame(kReferences) == 0) {
      callback();
      env_->PopLocalFrame(nullptr);
    }
    if (jthrowable thrown = env_->ExceptionOccurred()) {
      env_->ExceptionClear();
      failure_ = env_->NewGlobalRef(thrown);
    }
    return failure_ == nullptr ? Status::OK() : Status::Cancelled("Spark failed");
  }

  JNIEnv* env_;
  jobject task_;
  const bool encrypts_;
  jmethodID is_killed_;
  jmethodID reserve_;
  jmethodID crypt_;
  jmethodID call_;
  jobject failure_ = nullptr;
};

struct Task {
  JavaScheduler scheduler;
  std::unique_ptr<Fragment> fragment;
};

template <typename T>
T* PointerTo(jlong handle) {
  return reinterpret_cast<T*>(handle);  // NOLINT(*-int-to-ptr)
}

// Runs `work`. On failure it leaves Spark's own exception pending if there was one, and else one of ours.
void Guard(JNIEnv* env, jobject native, Task* task, const std::function<Status()>& work) {
  const Status status = CatchExceptions(work);
  if (jthrowable failure = task != nullptr ? task->scheduler.TakeFailure() : nullptr) {
    env->Throw(failure);
  } else if (!status.ok() && env->ExceptionCheck() == JNI_FALSE) {
    jmethodID fail = MethodOf(env, native, "fail", "([B)V");
    if (jbyteArray message = BytesOf(env, DescribeFailure(status)))
      env->CallVoidMethod(native, fail, message);
  }
}

// The columns become the children of one struct array.
Status Export(const Batch& batch, jlong& address) {
  const Batch decoded = Decode(batch);
  arrow::FieldVector fields;
  for (const Column& column : decoded.columns) fields.push_back(arrow::field("", column->type));
  auto array = std::make_unique<ArrowArray>();
  const Column rows = MakeColumn(arrow::struct_(fields), decoded.num_rows, {nullptr}, decoded.columns);
  ARROW_RETURN_NOT_OK(arrow::ExportArray(*arrow::MakeArray(rows), array.get()));
  address = reinterpret_cast<jlong>(array.release());
  return Status::OK();
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
#define NATIVE_METHOD(type, name) \
  extern "C" JNIEXPORT type JNICALL Java_org_apache_spark_sql_croupier_bridge_Native_00024_##name

NATIVE_METHOD(jbyteArray, answer)(JNIEnv* env, jobject native, jbyteArray question) {
  jbyteArray answer = nullptr;
  Guard(env, native, nullptr, [&]() -> Status {
    ARROW_ASSIGN_OR_RAISE(const std::string text, Answer(TextOf(env, question)));
    answer = BytesOf(env, text);
    return Status::OK();
  });
  return answer;
}

NATIVE_METHOD(jlong, open)(JNIEnv* env, jobject native, jobject owner, jbyteArray request,
                           jboolean encrypts) {
  std::unique_ptr<Task> task(new (std::nothrow) Task{{env, owner, encrypts == JNI_TRUE}});
  Guard(env, native, task.get(), [&]() -> Status {
    if (task == nullptr) return Status::OutOfMemory("the system refused memory");
    return Fragment::Open(TextOf(env, request), task->scheduler).Value(&task->fragment);
  });
  return env->ExceptionCheck() == JNI_TRUE ? 0 : reinterpret_cast<jlong>(task.release());
}

NATIVE_METHOD(jlong, next)(JNIEnv* env, jobject native, jobject owner, jlong handle) {
  Task* task = PointerTo<Task>(handle);
  task->scheduler.Enter(env, owner);
  jlong address = 0;
  Guard(env, native, task, [&]() -> Status {
    ARROW_ASSIGN_OR_RAISE(const std::optional<Batch> batch, task->fragment->Next());
    return batch ? Export(*batch, address) : Status::OK();
  });
  return address;
}

NATIVE_METHOD(void, release)(JNIEnv*, jobject, jlong address) {
  const std::unique_ptr<ArrowArray> array(PointerTo<ArrowArray>(address));
  ArrowArrayRelease(array.get());
}

NATIVE_METHOD(jobject, view)(JNIEnv* env, jobject, jlong address, jint size) {
  return env->NewDirectByteBuffer(PointerTo<void>(address), size);
}

// Returns the four counters of each operator, one operator after another.
NATIVE_METHOD(jlongArray, close)(JNIEnv* env, jobject native, jobject owner, jlong handle) {
  const std::unique_ptr<Task> task(PointerTo<Task>(handle));
  task->scheduler.Enter(env, owner);
  jlongArray result = nullptr;
  Guard(env, native, task.get(), [&] {
    std::vector<jlong> values;
    for (const auto& [id, rows, nanos, spill_bytes] : task->fragment->counters())
      values.insert(values.end(), {id, rows, nanos, spill_bytes});
    task->fragment = nullptr;
    const auto size = static_cast<jsize>(values.size());
    result = env->NewLongArray(size);
    if (result != nullptr) env->SetLongArrayRegion(result, 0, size, values.data());
    return Status::OK();
  });
  return result;
}
// NOLINTEND(readability-identifier-naming)

}  // namespace croupier
