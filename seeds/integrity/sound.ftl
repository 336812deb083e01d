### Nothing here is due a diagnostic.

-shop = Corner Shop
    .gender = neuter
basket = { $count ->
    [0] Your basket is empty.
    [one] One item from { -shop }.
   *[other] { NUMBER($count, useGrouping: "false") } items from { -shop(case: "dative") }.
  }
    .title = Basket
heading = { basket.title }: { -shop.gender ->
    [neuter] it is open
   *[other] open
  }
