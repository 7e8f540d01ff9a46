# A simulator that accepts everything proves nothing: these break each of its rules.

if(NOT TARGET simulated_cuda)
  weft_skipped_test(simulated.strictness "the simulated CUDA driver is not built")
  return()
endif()

weft_test_program(simulated
  SOURCES contexts.cpp engine.cpp kernels.cpp language.cpp ordering.cpp products.cpp
  LIBRARIES weft::sdk weft_ir_samples simulated_cuda simulated_nvrtc simulated_cusparse)
get_property(stand_ins GLOBAL PROPERTY weft_environment_simulated_cuda)
weft_test(simulated.strictness COMMAND test_simulated ENVIRONMENT ${stand_ins})
