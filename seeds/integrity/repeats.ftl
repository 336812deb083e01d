twice = one
twice = two
-twice = A term may share a message's name.
    .form = a
    .form = b
keys = { $n ->
    [1] one
    [1.0] one again
   *[other] { -twice("ignored") }
  }
