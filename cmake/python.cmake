# Sets Python_EXECUTABLE to the first Python that has NumPy, unless one was given. The first on PATH is often
# not the one that the system's packages serve.
function(lacuna_has_numpy result candidate)
  execute_process(COMMAND ${candidate} -c "import numpy" RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_program(Python_EXECUTABLE python3 VALIDATOR lacuna_has_numpy)
