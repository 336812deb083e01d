a = b
 .c
