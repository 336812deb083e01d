### Mail

## The inbox

# $count is a number.
unread = { NUMBER($count, useGrouping: "false") ->
    [0] Nothing new
    [one] One letter from { -post(form: "short") }
   *[other] { $count } letters
}
    .title = { inbox.label }
