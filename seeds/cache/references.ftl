-brand = Loom
greeting = Hello, { $user }, from { -brand }
    .title = { greeting }
items = { $count ->
    [one] One item
   *[other] { NUMBER($count) } items
}
