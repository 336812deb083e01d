-library = { $case ->
   *[nominative] Bücherei
    [plural] Büchereien
}
    .gender = feminine
about = { -library(case: "plural") } { search.hint }
closed = { -library.gender ->
    [feminine] Sie
   *[other] Es
} ist zu.
