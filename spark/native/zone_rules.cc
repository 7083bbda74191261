// Once the library is loaded, the engine takes its time zone rules from translate/TimeZones.scala.
#include <jni.h>

#include <stdexcept>

#include "columns/time_zone.h"

namespace croupier {
namespace {

JavaVM* java = nullptr;
jclass time_zones = nullptr;
jmethodID rules_method = nullptr;

// REQUIRES: the name is ASCII.
std::vector<int64_t> JavaRules(const std::string& region) {
  JNIEnv* env = nullptr;
  if (java->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_1_8) != JNI_OK)
    throw std::logic_error("a time zone was looked up outside Spark's threads");
  jstring name = env->NewStringUTF(region.c_str());
  jobject listed = name == nullptr ? nullptr : env->CallStaticObjectMethod(time_zones, rules_method, name);
  if (env->ExceptionCheck() == JNI_TRUE) {
    env->ExceptionClear();
    throw std::runtime_error("the JVM failed to give the rules of the time zone " + region);
  }
  auto* array = static_cast<jlongArray>(listed);
  const jsize size = env->GetArrayLength(array);
  std::vector<int64_t> rules(size);
  env->GetLongArrayRegion(array, 0, size, rules.data());
  env->DeleteLocalRef(array);
  env->DeleteLocalRef(name);
  return rules;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM* vm, void* /*reserved*/) {
  JNIEnv* env = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_1_8) != JNI_OK) return JNI_ERR;
  jclass found = env->FindClass("org/apache/spark/sql/croupier/translate/TimeZones");
  if (found == nullptr) return JNI_ERR;
  java = vm;
  time_zones = static_cast<jclass>(env->NewGlobalRef(found));
  rules_method = env->GetStaticMethodID(found, "rules", "(Ljava/lang/String;)[J");
  if (rules_method == nullptr) return JNI_ERR;
  TimeZone::TakeRulesFrom(JavaRules);
  return JNI_VERSION_1_8;
}

}  // namespace croupier
