-brand = { $case ->
    [genitive] Loom's
   *[nominative] Loom
}
    .gender = neuter
about = { $user } reads { -brand(case: "genitive") } manual
agrees = { -brand.gender ->
    [neuter] It
   *[other] They
} saw { -brand }
