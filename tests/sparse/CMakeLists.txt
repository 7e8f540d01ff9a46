weft_test_program(sparse SOURCES cases.cpp csr.cpp dirichlet.cpp elementwise.cpp formats.cpp
                                 products.cpp reference.cpp structure.cpp LIBRARIES weft::core)

set(own test_sparse --test-suite-exclude=reference)
set(small test_sparse --test-suite-exclude=reference,large)
weft_device_test(sparse COMMAND ${own} ON cpu)
weft_device_test(sparse.gpu_shape COMMAND ${own} ON cpu ENVIRONMENT WEFT_ALGORITHMS=gpu)
foreach(shape cpu gpu)
  weft_device_test(sparse.checked_${shape}_shape COMMAND ${small} --test-case=*<double_32> ON cpu
                   ENVIRONMENT WEFT_ALGORITHMS=${shape} WEFT_CHECK=1 WEFT_SPARSE=generic)
endforeach()
weft_device_test(sparse.checked_time_loop COMMAND test_sparse --source-file=*dirichlet.cpp ON cpu
                 ENVIRONMENT WEFT_CHECK=1)
weft_device_test(sparse.no_fp64 COMMAND ${small} --test-case=*<float_32>,*<complex_float_32>
                 ON cpu ENVIRONMENT WEFT_CHECK=no-fp64)
weft_oclgrind_test(sparse COMMAND ${small} --test-case=*<double_32>
                   ENVIRONMENT WEFT_TEST_FEW_SHAPES=1)
weft_oclgrind_test(sparse.gpu_products COMMAND ${small} "--test-case=*times*<double_32>"
                   ENVIRONMENT WEFT_TEST_FEW_SHAPES=1 WEFT_ALGORITHMS=gpu)

# Each type has kernels of its own to compile.
set(one_type --test-case-exclude=*<float_*,*<complex_*,*<double_64>)
weft_device_test(sparse COMMAND ${small} --test-case=*<double_32> ON opencl
                 ENVIRONMENT WEFT_TEST_FEW_SHAPES=1)
weft_device_test(sparse COMMAND ${small} ${one_type} ON simulated_cuda)
weft_device_test(sparse.every_type COMMAND ${own} ON opencl simulated_cuda SLOW)

foreach(products plugin generic)
  set(reference COMMAND test_sparse --test-suite=reference)
  weft_device_test(sparse.reference_${products} ${reference} ON cpu opencl
                   ENVIRONMENT WEFT_SPARSE=${products})
  weft_device_test(sparse.reference_${products} ${reference} --test-case=*smaller*
                   ON simulated_cuda ENVIRONMENT WEFT_SPARSE=${products})
endforeach()
