rules =
    Be quiet.
      No food, { "\u00E9\U01F4DA\"\\" }

    { $more } [sic] *
