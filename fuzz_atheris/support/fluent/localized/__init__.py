"""ftllexengine's numbers, prices, dates and plurals in each locale, against the model in `cldr`."""
