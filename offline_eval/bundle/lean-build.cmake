# Included after each project() of llama-cpp-python's build, to compile only what we load.

if(PROJECT_NAME STREQUAL "llama.cpp")
    # The wrapper forces this on in the cache, and a plain variable hides that.
    set(LLAMA_BUILD_COMMON OFF)
elseif(PROJECT_NAME STREQUAL "llama_cpp" AND NOT MSVC)
    # These files only describe each architecture's graph. The arithmetic is ggml's.
    function(describe_graphs_quickly)
        foreach(target llama mtmd)
            if(TARGET ${target})
                get_target_property(built ${target} BINARY_DIR)
                foreach(batch RANGE 31)
                    set_source_files_properties(
                        ${built}/CMakeFiles/${target}.dir/Unity/unity_${batch}_cxx.cxx
                        TARGET_DIRECTORY ${target} PROPERTIES COMPILE_OPTIONS -O1)
                endforeach()
            endif()
        endforeach()
    endfunction()
    cmake_language(DEFER CALL describe_graphs_quickly)
endif()
