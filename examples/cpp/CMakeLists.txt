cmake_minimum_required(VERSION 3.25)
project(my_lacuna LANGUAGES C CXX)

find_package(lacuna REQUIRED)

add_executable(my-lacuna main.cpp)
target_link_libraries(my-lacuna PRIVATE lacuna::lacuna)
