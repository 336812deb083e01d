## The basket

# Shown beside the till.
-shop = Corner Shop
    .starts = consonant
total = { CURRENCY($sum, currency: "EUR") } at { -shop(case: "dative") }
    .short = { total.long }
