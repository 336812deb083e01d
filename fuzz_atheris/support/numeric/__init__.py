"""Numbers, prices and plurals in each locale: builders, models, and checks of ftllexengine against them."""
