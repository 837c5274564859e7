@ Stands in for a board's reset handler: it calls main, and gives the result to qemu with Linux's exit call.
  .syntax unified
  .global _start
  .thumb_func
_start:
  bl main
  movs r7, #1
  svc #0
