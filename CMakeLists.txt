cmake_minimum_required(VERSION 3.18...4.1)
project(mtgauge LANGUAGES CXX)

option(MTGAUGE_SANITIZE "Build with AddressSanitizer, UBSan and warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)  # there are none, and Clang would need a further tool to look

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS cpp/*.cpp)
nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})

if(MSVC)
  target_compile_options(_core PRIVATE /utf-8 /fp:precise)
else()
  # A fused multiply-add would round differently from the originals, which run in Python.
  target_compile_options(_core PRIVATE -Wall -Wextra -ffp-contract=off)
  # Otherwise an inner loop gains or loses a tenth whenever code before it changes in length.
  target_compile_options(_core PRIVATE -falign-loops=64)
endif()

if(MTGAUGE_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(_core PRIVATE ${sanitizers} -O1 -Werror)
  target_compile_definitions(_core PRIVATE MTGAUGE_PORTABLE _GLIBCXX_ASSERTIONS)
  target_link_options(_core PRIVATE ${sanitizers})
endif()

install(TARGETS _core LIBRARY DESTINATION mtgauge)
