AC_DEFUN([TDM_CUDA], [cuda_summary=no])
