emails = { $count ->
    [0] No mail
    [one] One letter
   *[other] { NUMBER($count) } letters
}
inbox = Hello, { $user }: { emails }
    .title = { -brand } inbox
-brand = Loom
