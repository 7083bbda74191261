cmake_minimum_required(VERSION 3.16)
project(shard LANGUAGES CXX)

find_package(croupier REQUIRED)

add_executable(shard shard.cc)
target_link_libraries(shard PRIVATE croupier::croupier)
