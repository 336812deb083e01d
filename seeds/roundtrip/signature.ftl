-post = Post Office
    .gender = neuter
signature =
    Yours,
      { "\"" }{ { -post } }{ "\u0009\\" }
    { "[" }sent from { 1.0 } km away]
