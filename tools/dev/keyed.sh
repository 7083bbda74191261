# Keyed collections.

need_keyed() { need_python keyed; }

before_test+=(need_keyed)
before_bench+=(need_keyed)
