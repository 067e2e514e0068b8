# Included after each project() of llama-cpp-python's build, to compile only what we load,
# and that well.

if(PROJECT_NAME STREQUAL "llama.cpp")
    # The wrapper forces this on in the cache, and a plain variable hides that.
    set(LLAMA_BUILD_COMMON OFF)
elseif(PROJECT_NAME STREQUAL "llama_cpp" AND NOT MSVC)
    function(compile_quickly target)
        if(TARGET ${target})
            get_target_property(folder ${target} SOURCE_DIR)
            get_target_property(built ${target} BINARY_DIR)
            list(TRANSFORM ARGN PREPEND ${folder}/ OUTPUT_VARIABLE files)
            # These only describe each architecture's graph.
            foreach(batch RANGE 31)
                list(APPEND files ${built}/CMakeFiles/${target}.dir/Unity/unity_${batch}_cxx.cxx)
            endforeach()
            set_source_files_properties(
                ${files} TARGET_DIRECTORY ${target} PROPERTIES COMPILE_OPTIONS -O1)
        endif()
    endfunction()
    # Files that load and set up, or that we never run. The arithmetic is elsewhere.
    cmake_language(DEFER CALL compile_quickly ggml-base ggml-backend-meta.cpp ggml-opt.cpp)
    cmake_language(DEFER CALL compile_quickly llama
        llama.cpp llama-adapter.cpp llama-arch.cpp llama-chat.cpp llama-model.cpp
        llama-model-loader.cpp llama-model-saver.cpp llama-quant.cpp)
    cmake_language(DEFER CALL compile_quickly mtmd
        mtmd.cpp mtmd-graph.cpp mtmd-helper.cpp mtmd-helper-gen.cpp mtmd-helper-video-ffmpeg.cpp
        mtmd-image.cpp mtmd-model.cpp mtmd-subcontext.cpp)

    # GCC spills the sums of the tiled AVX2 kernel to memory. Unrolled and scheduled, it runs a
    # sixth faster, and gives the same bits. A CPU with AVX-512 VNNI gets another kernel.
    function(tune_tiled_kernel)
        if(NOT TARGET ggml-cpu OR NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
            return()
        endif()
        include(CheckCXXSourceCompiles)
        get_target_property(options ggml-cpu COMPILE_OPTIONS)
        list(FILTER options INCLUDE REGEX "^-m")
        list(JOIN options " " CMAKE_REQUIRED_FLAGS)
        check_cxx_source_compiles("
            #if !defined(__AVX2__) || defined(__AVX512VNNI__)
            #error
            #endif
            int main() {}" USES_TILED_AVX2)
        if(USES_TILED_AVX2)
            get_target_property(folder ggml-cpu SOURCE_DIR)
            set_source_files_properties(
                ${folder}/ggml-cpu/tiled/tiled-kernel.cpp TARGET_DIRECTORY ggml-cpu PROPERTIES
                COMPILE_OPTIONS
                "--param=max-completely-peeled-insns=2000;-fschedule-insns;-fsched-pressure")
        endif()
    endfunction()
    cmake_language(DEFER CALL tune_tiled_kernel)

    # GCC 12 does not know that AMX instructions read memory. It drops the stores that set up the
    # tiles, and the first matrix product crashes. The flags are recorded for engine/build.py.
    function(keep_amx_stores)
        if(TARGET ggml-cpu AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
            get_target_property(folder ggml-cpu SOURCE_DIR)
            set_source_files_properties(
                ${folder}/ggml-cpu/amx/mmq.cpp TARGET_DIRECTORY ggml-cpu PROPERTIES
                COMPILE_OPTIONS "-fno-tree-dse;-fno-dse;-frecord-gcc-switches;-w")
        endif()
    endfunction()
    cmake_language(DEFER CALL keep_amx_stores)
endif()
