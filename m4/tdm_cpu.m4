AC_DEFUN([TDM_CPU], [cpu_summary=no])
