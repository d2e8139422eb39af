# A user's project, which scripts/check-release builds outside the checkout.
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES CXX)

if(LACUNA_URL)
  include(FetchContent)
  FetchContent_Declare(lacuna GIT_REPOSITORY ${LACUNA_URL} GIT_TAG ${LACUNA_COMMIT})
  FetchContent_MakeAvailable(lacuna)
else()
  find_package(lacuna 0.1 REQUIRED)
endif()

add_executable(user user.cpp)
target_link_libraries(user PRIVATE lacuna::lacuna)
