  indented = no
good = yes
#### too many
broken = { $
-empty =
last = { 1 }
