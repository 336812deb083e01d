before = fine
no-default = { $n ->
    [one] one
  }
named-twice = { F(a: 1, a: 2) }
open = { $x
-empty =
after = { before }
