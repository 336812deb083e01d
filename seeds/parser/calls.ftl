fine = { NUMBER($amount, minimumFractionDigits: 2) }
due = { NUMBER(-1.50, { 7 }, title, -shelf, F("a"),) ->
    [0] today
    [-1.5] late
   *[other] { { $days } }
}
