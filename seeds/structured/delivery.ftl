delivery = { $days ->
    [1] Tomorrow
   *[other] { -shop.starts ->
        [vowel] An order
       *[consonant] In { { $days } } days,
            or { "*" }sooner
    }
}
